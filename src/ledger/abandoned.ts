import type { JobEvent } from "../core/job/event.ts"
import type { JobState, OpenRun } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { DAY, type Duration, type Instant, MINUTE, SECOND, spellDuration } from "../core/time.ts"
import { isAlive } from "../host/identity.ts"
import { hasLiveChild } from "../host/lock.ts"

/** How long a run on another host is believed without word from it. Within a minute, with a sweep to notice. */
export const LEASE: Duration = 45 * SECOND
/** How long a start ping waits for its finish when the job has no timeout. */
const PING_PATIENCE: Duration = 7 * DAY
/** A finish ping has to travel. */
const PING_SLACK: Duration = MINUTE

function whyAbandoned(job: JobPlan, { start, holder }: OpenRun, now: Instant): string | undefined {
  if (!holder) {
    const patience = job.timeout ?? PING_PATIENCE
    const isOverdue = now > start.startedAt + patience + Math.min(patience, PING_SLACK)
    return isOverdue ? `no finish followed its start within ${spellDuration(patience)}` : undefined
  }
  const isWrapperAlive = isAlive(holder.wrapper)
  if (isWrapperAlive === undefined)
    return now > holder.leaseUntil ? `${holder.wrapper.host} stopped answering` : undefined
  return isWrapperAlive || (holder.lockFile && hasLiveChild(holder.lockFile)) ? undefined : "its wrapper died"
}

/** A `lost` event for each open run that nobody is going to finish. */
export function abandonedRuns(job: JobPlan, state: JobState, now: Instant): JobEvent[] {
  return (state.open ?? []).flatMap((open): JobEvent[] => {
    const reason = whyAbandoned(job, open, now)
    return reason ? [{ kind: "lost", runId: open.start.id, reason }] : []
  })
}
