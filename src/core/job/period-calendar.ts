import type { JobPlan } from "../plan/job.ts"
import { scheduleOf } from "../schedule/slots.ts"
import type { Instant } from "../time.ts"
import { type Period, type PeriodState, periodAt, periodState } from "./period.ts"
import type { Run } from "./run.ts"
import type { JobState } from "./state.ts"

export interface PeriodCell {
  readonly period: Period
  /** `idle`: nothing came, and nothing was due. */
  readonly state: PeriodState | "idle"
  readonly runId?: string
}

/** The last `count` periods, oldest first. None for a job without `once_per`. */
export function recentPeriods(job: JobPlan, now: Instant, count: number): Period[] {
  const periods: Period[] = []
  for (let at = periodAt(job, now); at && periods.length < count; at = periodAt(job, at.start - 1))
    periods.push(at)
  return periods.reverse()
}

function wasDue(job: JobPlan, { watched }: JobState, { start, end }: Period, now: Instant): boolean {
  const since = Math.max(start, watched?.since ?? now)
  const slot = scheduleOf(job).next(since - 1) ?? since
  return slot < Math.min(end, now)
}

/** A job's state remembers only its last few periods. Earlier ones stand as their `last` run left them. */
export function periodCell(
  job: JobPlan,
  state: JobState,
  period: Period,
  last: Run | undefined,
  now: Instant,
): PeriodCell {
  const known = periodState(job, state, period, now)
  const recorded = known === "absent" ? (last?.period?.state ?? known) : known
  const aged = recorded === "provisional" && now >= period.cutoff ? "stale" : recorded
  const isIdle = aged === "absent" && !last && !wasDue(job, state, period, now)
  return { period, state: isIdle ? "idle" : aged, runId: last?.id }
}
