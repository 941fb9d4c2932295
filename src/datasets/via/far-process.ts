import { closeSync, openSync } from "node:fs"
import { Readable } from "node:stream"
import { describeEnding, type Ending } from "../../core/ending.ts"
import { StopgapError } from "../../core/errors.ts"
import type { Command } from "../../core/plan/common.ts"
import { type Duration, SECOND } from "../../core/time.ts"
import { shortened } from "../../core/words.ts"
import { after } from "../../host/pause.ts"
import { DRAIN, startCommand } from "../../host/shell.ts"
import { VERSION } from "../../package.ts"
import { edgeOf } from "../files/input.ts"
import type { Context } from "../port.ts"
import { linesIn } from "./exchange.ts"

/** The `via` command, with a Stopgap at its other end. */
export interface FarProcess {
  readonly lines: AsyncGenerator<string>
  send(line: string): void
  /** Once `lines` has ended: why. `banner` is given if it never greeted. */
  whyEnded(banner?: string): Promise<StopgapError>
  stop(): Promise<void>
}

/** It leaves by itself when its input ends. Ending it by force would also end a connection that ssh shares. */
const TIME_TO_LEAVE: Duration = SECOND
const NAMES_THE_PROGRAM = /\/stopgap(\.cjs)?["']?$/
const COMMAND_NOT_FOUND = 127
const SSH_FAILED = 255

export function spellCommand(via: Command): string {
  return [via].flat().join(" ").trim()
}

/** Only these fixed words reach the far shell. All else travels as data, on stdin. */
function farCommand(via: Command): Command {
  const words = NAMES_THE_PROGRAM.test(spellCommand(via)) ? ["far-side"] : ["stopgap", "far-side"]
  return typeof via === "string" ? `${via.trim()} ${words.join(" ")}` : [...via, ...words]
}

function failure(ending: Ending, said: string, hasGreeted: boolean): StopgapError {
  const lastLine = said
    .trim()
    .split(/[\r\n]+/)
    .at(-1)
    ?.replace(/\.$/, "")
  const how = `${describeEnding(ending)}${lastLine ? `: ${shortened(lastLine, 300)}` : ""}`
  const code = ending.kind === "exited" ? ending.code : undefined
  if (hasGreeted)
    return new StopgapError(`The connection was lost (it ${how}).`, "Check the far machine, and the network.")
  if (code === COMMAND_NOT_FOUND && !/\bssh: (command )?not found/.test(said)) {
    return new StopgapError(
      `There is no stopgap on the far side (it ${how}).`,
      `Install version ${VERSION} there, on the PATH of a non-interactive login, or end via with its full path.`,
    )
  }
  if (code === undefined || code === SSH_FAILED || code === COMMAND_NOT_FOUND) {
    return new StopgapError(
      `Cannot reach the far side (it ${how}).`,
      "Check that via logs in without asking anything.",
    )
  }
  return new StopgapError(
    `The far side did not answer as Stopgap ${VERSION} does (it ${how}).`,
    "Check that the same version is installed there.",
  )
}

export function startFarProcess(via: Command, context: Context): FarProcess {
  const stopping = new AbortController()
  const errors = context.scratchPath("stderr")
  const descriptor = openSync(errors, "a")
  const { child, ended } = startCommand(farCommand(via), {
    cwd: context.dir,
    env: context.secrets.environment(),
    signal: stopping.signal,
    stdio: ["pipe", "pipe", descriptor],
  })
  closeSync(descriptor)
  const output = child?.stdout?.setEncoding("utf8") ?? Readable.from([])
  child?.stdin?.on("error", () => {}) // Its output ends too, and that is told.
  // Something that it left in the background may hold the pipe open.
  void ended.then(() => setTimeout(() => output.push(null), DRAIN).unref())

  const stop = async (): Promise<void> => {
    child?.stdin?.end()
    await ended.finally(after(TIME_TO_LEAVE, () => stopping.abort()))
    output.destroy()
  }
  return {
    stop,
    lines: linesIn(output),
    send: (line) => void child?.stdin?.write(line),
    async whyEnded(banner) {
      await stop()
      return failure(
        await ended,
        edgeOf(errors, -65_536).toString().trim() || (banner ?? ""),
        banner === undefined,
      )
    },
  }
}
