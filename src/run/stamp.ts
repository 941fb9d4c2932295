import type { Run } from "../core/job/run.ts"
import type { JobState } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import { isoTime } from "../core/time.ts"
import { writeAtomically } from "../host/files.ts"
import { resolvePath } from "../host/paths.ts"

/** Call it after a commit that says the source answered. */
export function writeStamp(plan: Plan, job: JobPlan, { cursor, lastAnsweredAt }: JobState, run: Run): void {
  if (!job.stamp) return
  const stamp = {
    job: job.name,
    at: isoTime(lastAnsweredAt),
    cursor: cursor?.value ?? null,
    version: cursor?.version ?? null,
    counts: run.counts,
  }
  writeAtomically(resolvePath(plan.dir, job.stamp), `${JSON.stringify(stamp, null, 2)}\n`)
}
