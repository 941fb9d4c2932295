// A server reads datasets only in child processes, so that a slow one holds up nothing, and no engine stays in its memory.
import { StopgapError } from "../core/errors.ts"
import { startSelf } from "../host/self.ts"
import { captureCommand } from "../host/shell.ts"
import { outsideRunEnvironment } from "../outbox/environment.ts"
import { SELF } from "../package.ts"
import type { Setting } from "../project.ts"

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

/** The same, for the JSON that it prints. */
export async function askChild(setting: Setting, args: readonly string[]): Promise<object> {
  const options = { cwd: setting.plan.dir, env: outsideRunEnvironment(setting) }
  const { stdout, problem } = await captureCommand([...SELF, ...args], options)
  if (stdout) return JSON.parse(stdout)
  throw new StopgapError(`stopgap ${args[0]} ${problem ?? "printed nothing"}`)
}
