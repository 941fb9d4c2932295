// A server reads datasets only in child processes, so that a slow one holds up nothing, and no engine stays in its memory.
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { codeOf, StopgapError } from "../core/errors.ts"
import type { Duration } from "../core/time.ts"
import { startSelf } from "../host/self.ts"
import { outsideRunEnvironment } from "../outbox/environment.ts"
import { SELF } from "../package.ts"
import type { Setting } from "../project.ts"

const LARGEST_ANSWER_MIB = 16

/** Runs a command of the CLI on the same config and store. Resolves to whether it exited 0. */
export async function runChild(
  setting: Setting,
  args: readonly string[],
  signal: AbortSignal,
): Promise<boolean> {
  if (signal.aborted) return false
  const env = outsideRunEnvironment(setting)
  return startSelf(args, { cwd: setting.plan.dir, env, signal, stdio: ["ignore", "ignore", "inherit"] }).ended
}

/** Any exit code may come with an answer, which then names what was wrong. */
function outputDespite(error: Error & { code?: unknown; stdout?: string; stderr?: string }): string {
  if (typeof error.code === "number" && error.stdout) return error.stdout
  if (codeOf(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
    throw new StopgapError(`This comes to over ${LARGEST_ANSWER_MIB} MiB.`, "Read it on the command line.")
  throw new StopgapError(error.stderr?.trim().replace(/^stopgap: /, "") || "No answer came in time.")
}

/** The same, for what it prints with --json, with secrets hidden. */
export async function askChild<Answer extends object>(
  setting: Setting,
  args: readonly string[],
  limits?: { readonly timeout: Duration; readonly signal: AbortSignal },
): Promise<Answer> {
  const [node, stopgap] = SELF
  const redact = setting.secrets.redactor()
  const json = await promisify(execFile)(node, [stopgap, ...args], {
    cwd: setting.plan.dir,
    env: outsideRunEnvironment(setting),
    maxBuffer: LARGEST_ANSWER_MIB * 2 ** 20,
    ...limits,
  }).then(({ stdout }) => stdout, outputDespite)
  return JSON.parse(json, (_, value) => (typeof value === "string" ? redact(value) : value))
}
