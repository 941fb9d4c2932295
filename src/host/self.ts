import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process"
import { SELF } from "../package.ts"

export interface OtherSelf {
  readonly child: ChildProcess
  /** Resolves to whether it exited 0. Never rejects. */
  readonly ended: Promise<boolean>
}

/** Starts another `stopgap`. When `signal` aborts it gets TERM, and is left to end its own work in order. */
export function startSelf(args: readonly string[], { signal, ...options }: SpawnOptions): OtherSelf {
  const child = spawn(SELF[0], [SELF[1], ...args], options)
  const stop = (): void => void child.kill("SIGTERM")
  signal?.addEventListener("abort", stop)
  const ended = new Promise<boolean>((resolve) => {
    child.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0))
  }).finally(() => signal?.removeEventListener("abort", stop))
  return { child, ended }
}
