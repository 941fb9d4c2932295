import type { JobPlan } from "../plan/job.ts"
import { DAY, type Duration, type Instant } from "../time.ts"
import { type JobState, lastStartedAt } from "./state.ts"

/** A record further ahead than this was made under a wrong clock, and would keep the job from ever being due. */
const BELIEVABLE_LEAD: Duration = DAY

function scheduleSignature(job: JobPlan): string {
  return [job.declaredZone, ...job.schedule, ...job.expected, job.oncePer, job.finalAfter].join("|")
}

/** Whether the state already knows since when the job's present schedule counts. Without `now`, any time is believed. */
export function isSeen(
  job: JobPlan,
  state: JobState | undefined,
  now: Instant = Number.POSITIVE_INFINITY,
): boolean {
  if (state?.watched?.schedule !== scheduleSignature(job)) return false
  return (
    Math.max(state.watched.since, state.lastSlot ?? 0, lastStartedAt(state) ?? 0) <= now + BELIEVABLE_LEAD
  )
}

/** Lets the job's schedule count from `since`. */
export function seenSince(job: JobPlan, state: JobState, since: Instant): JobState {
  const isBelievable = (at: Instant | undefined): boolean => (at ?? 0) <= since + BELIEVABLE_LEAD
  return {
    ...state,
    watched: { schedule: scheduleSignature(job), since },
    recentStarts: state.recentStarts?.filter(isBelievable),
    lastSlot: isBelievable(state.lastSlot) ? state.lastSlot : undefined,
    lastFinalAt: isBelievable(state.lastFinalAt) ? state.lastFinalAt : undefined,
  }
}
