import { EXIT_CODES, type Run } from "../core/job/run.ts"

/** EX_UNAVAILABLE: the job needs stored state, and the store is out of reach. */
export const STORE_UNAVAILABLE = 69

export function exitCodeFor({ outcome, exitCode }: Run): number {
  if (outcome === "failed") return exitCode || 1
  return outcome === "running" || outcome === "lost" ? STORE_UNAVAILABLE : EXIT_CODES[outcome]
}
