import { existsSync } from "node:fs"
import type { JobEvent } from "../core/job/event.ts"
import type { RunStart } from "../core/job/run.ts"
import type { Holder, JobState, OpenRun } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { DAY, type Duration, type Instant, MINUTE, SECOND, spellDuration } from "../core/time.ts"
import { isAlive } from "../host/identity.ts"
import { hasLiveChild } from "../host/lock.ts"
import type { Project } from "../project.ts"

/** How long a run on another host is believed without word from it. Within a minute, with a sweep to notice. */
export const LEASE: Duration = 45 * SECOND
/** Nobody can renew while the store is away, so every holder gets this long once it is back. */
const AFTER_OUTAGE: Duration = 20 * SECOND
/** How long a start ping waits for its finish when the job has no timeout. */
const PING_PATIENCE: Duration = 7 * DAY
/** A finish ping has to travel. */
const PING_SLACK: Duration = MINUTE

function whyUnanswered(job: JobPlan, { start }: OpenRun, now: Instant): string | undefined {
  const patience = job.timeout ?? PING_PATIENCE
  const isOverdue = now > start.startedAt + patience + Math.min(patience, PING_SLACK)
  return isOverdue ? `no finish followed its start within ${spellDuration(patience)}` : undefined
}

function whyUnheld(
  { trigger }: RunStart,
  { wrapper, lockFile }: Holder,
  hasLapsed: boolean,
): string | undefined {
  const isWrapperAlive = isAlive(wrapper)
  if (isWrapperAlive === undefined) return hasLapsed ? `${wrapper.host} stopped answering` : undefined
  if (!isWrapperAlive) return lockFile && hasLiveChild(lockFile) ? undefined : "its wrapper died"
  // A server lives on after a run whose start was committed, but never confirmed to it.
  const wasDropped = trigger === "stopgap" && lockFile !== undefined && !existsSync(lockFile)
  return hasLapsed && wasDropped ? "its record was cut off" : undefined
}

/** A `lost` event for each open run that nobody is going to finish. */
export function abandonedRuns({ store, clock }: Project, job: JobPlan, state: JobState): JobEvent[] {
  return (state.open ?? []).flatMap((open): JobEvent[] => {
    const { holder, start } = open
    const now = clock()
    const respite = (store.time?.reachableSince() ?? 0) + AFTER_OUTAGE
    const reason = holder
      ? whyUnheld(start, holder, now > Math.max(holder.leaseUntil, respite))
      : whyUnanswered(job, open, now)
    return reason ? [{ kind: "lost", runId: start.id, reason, leaseUntil: holder?.leaseUntil }] : []
  })
}
