import { type ChildProcess, type StdioOptions, spawn } from "node:child_process"
import { existsSync } from "node:fs"
import { resolve } from "node:path"
import type { Readable } from "node:stream"
import { describeEnding, type Ending, succeeded } from "../core/ending.ts"
import { codeOf, messageOf } from "../core/errors.ts"
import { newId } from "../core/ids.ts"
import type { Command } from "../core/plan/common.ts"
import type { Duration } from "../core/time.ts"
import { shortened } from "../core/words.ts"
import type { Environment } from "./paths.ts"
import { after } from "./pause.ts"

export interface CommandOptions {
  readonly cwd: string
  readonly env: Environment
  /** On either of these, the command and all that it started get TERM, then KILL. */
  readonly timeout?: Duration
  readonly signal?: AbortSignal
  /** Default: a pipe for each of the three. */
  readonly stdio?: StdioOptions
}

export interface StartedCommand {
  /** Undefined when it could not even be forked. */
  readonly child?: ChildProcess
  /** A NAME=value that its descendants inherit. */
  readonly mark: string
  /** Never rejects. Its pipes may still hold output. */
  readonly ended: Promise<Ending>
}

/** How long to wait for the end of a command's output, which a child left in the background may hold open. */
export const DRAIN: Duration = 250

function unstartable(program: string, cwd: string, error: unknown): Ending {
  const failure = (code: 126 | 127, cause: string): Ending => ({ kind: "unstartable", code, cause })
  if (codeOf(error) === "EACCES") return failure(126, `${program} is not executable`)
  if (codeOf(error) !== "ENOENT") return failure(126, `${program}: ${messageOf(error)}`)
  if (!existsSync(cwd)) return failure(127, `the folder ${cwd} does not exist`)
  const isThere = program.includes("/") && existsSync(resolve(cwd, program))
  return failure(
    127,
    isThere ? `the interpreter on the first line of ${program} was not found` : `${program} was not found`,
  )
}

export function signalEnding(signal: NodeJS.Signals): Ending {
  return { kind: "signalled", signal, number: process.getBuiltinModule("node:os").constants.signals[signal] }
}

export function startCommand(
  command: Command,
  { cwd, env, timeout, signal, stdio }: CommandOptions,
): StartedCommand {
  const [program = "", ...args] = typeof command === "string" ? ["/bin/sh", "-c", command] : command
  const id = newId(Date.now())
  const mark = `STOPGAP_COMMAND_ID=${id}`
  if (signal?.aborted) return { mark, ended: Promise.resolve(signalEnding("SIGTERM")) }
  let child: ChildProcess
  try {
    child = spawn(program, args, { cwd, env: { ...env, STOPGAP_COMMAND_ID: id }, stdio })
  } catch (error) {
    return { mark, ended: Promise.resolve(unstartable(program, cwd, error)) }
  }

  // However the child takes it, one that was told to stop has not finished its work.
  let stopping: Promise<Ending> | undefined
  const stop = (why: Ending): void => {
    stopping ??= import("./descendants.ts")
      .then(({ endDescendants }) => endDescendants(child.pid ? [child.pid] : [], mark))
      .then(() => why)
  }
  const onAbort = (): void => stop(signalEnding("SIGTERM"))
  const cancelTimeout = timeout
    ? after(timeout, () => stop({ kind: "timed-out", after: timeout }))
    : undefined
  signal?.addEventListener("abort", onAbort)

  const ended = new Promise<Ending>((settle) => {
    child.on("error", (error) => child.pid ?? settle(unstartable(program, cwd, error)))
    child.on("exit", (code, killer) =>
      settle(killer ? signalEnding(killer) : { kind: "exited", code: code ?? 1 }),
    )
  }).then((ending) => {
    cancelTimeout?.()
    signal?.removeEventListener("abort", onAbort)
    return stopping ?? ending
  })
  return { child, mark, ended }
}

export interface CapturedCommand {
  readonly ending: Ending
  /** The first MiB of each. */
  readonly stdout: string
  readonly stderr: string
  /** Unless it exited 0: "exited 3: the last line of its stderr". Not redacted. */
  readonly problem?: string
}

const MOST_CAPTURED_CHARACTERS = 2 ** 20

function collect(stream: Readable | null | undefined): () => string {
  let text = ""
  stream?.setEncoding("utf8").on("data", (chunk: string) => {
    if (text.length < MOST_CAPTURED_CHARACTERS) text += chunk
  })
  return () => text
}

/** Runs a helper command to its end, for its short answer. */
export async function captureCommand(
  command: Command,
  options: Omit<CommandOptions, "stdio"> & { readonly input?: string | Uint8Array },
): Promise<CapturedCommand> {
  const { child, ended } = startCommand(command, options)
  const [stdout, stderr] = [collect(child?.stdout), collect(child?.stderr)]
  const closed = new Promise((settle) => (child ? child.once("close", settle) : settle(undefined)))
  // A command need not read its input.
  child?.stdin?.on("error", () => {}).end(options.input)

  const ending = await ended
  // The extra turn of the loop lets output that is already in the pipes be read first.
  const cancel = after(DRAIN, () => setImmediate(() => child?.stdio.map((stream) => stream?.destroy())))
  await closed.finally(cancel)

  const complaint = shortened(stderr().trim().split("\n").at(-1) ?? "", 2000)
  const problem = succeeded(ending)
    ? undefined
    : [describeEnding(ending), complaint].filter(Boolean).join(": ")
  return { ending, stdout: stdout(), stderr: stderr(), problem }
}
