import { join } from "node:path"
import { processes } from "../../src/host/processes.ts"
import type { Sandbox } from "./sandbox.ts"

const PRELOAD = `--require ${JSON.stringify(join(import.meta.dirname, "kill-at.cjs"))}`

/** Runs a command that is killed just before its `step`th change. Resolves to whether it got that far. */
export async function killedAt(box: Sandbox, step: number, ...args: string[]) {
  const { signal } = await box.start(args, { preload: PRELOAD, env: { TEST_KILL_AT: String(step) } }).ended
  return signal === "SIGKILL"
}

/** As a power cut would: kills every process that was started in the sandbox, and waits until they are gone. */
export async function cutPower(box: Sandbox) {
  for (;;) {
    const pids = processes.withVariable(`HOME=${box.env.HOME}`)
    if (pids.length === 0) return
    for (const pid of pids) {
      try {
        process.kill(pid, "SIGKILL")
      } catch {}
    }
    await new Promise(setImmediate)
  }
}
