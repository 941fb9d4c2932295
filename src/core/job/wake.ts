import { shortHash } from "../hash.ts"
import { isAllZero } from "./run.ts"
import type { JobState, Work } from "./state.ts"

/** Output that changes this many times in a row, over counts that are all zero, is noise. */
export const NOISY_CHANGES = 2

/** Whether an ok run has something new to say, and what to remember for the next one. */
export function judgeWake(
  memory: JobState["wake"],
  { stdout = "", evidence }: Work,
  cursorMoved: boolean,
): { wakes: boolean; memory: JobState["wake"] } {
  const digest = shortHash(stdout)
  const differs = digest !== memory?.digest
  const isIdle = isAllZero(evidence.counts) && !cursorMoved
  // The first idle run after a busy one differs as a matter of course, and says nothing either way.
  const isComparable = isIdle && memory?.wasIdle
  const earlierChanges = memory?.idleChanges ?? 0
  const idleChanges = !isComparable ? earlierChanges : differs ? earlierChanges + 1 : 0
  return {
    wakes: cursorMoved || (differs && !isIdle && stdout.trim() !== ""),
    memory: { digest, wasIdle: isIdle, idleChanges },
  }
}
