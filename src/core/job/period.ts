import { instantReaching, type WallTime, wallTime } from "../calendar.ts"
import type { JobPlan, PeriodLength } from "../plan/job.ts"
import { DAY, HOUR, type Instant, WEEK } from "../time.ts"
import type { JobState, Work } from "./state.ts"

export type PeriodState = "absent" | "unsynced" | "placeholder" | "provisional" | "stale" | "final"

export interface Period {
  /** 2026-10-16T07, 2026-10-16, 2026-W42 or 2026-10. */
  readonly id: string
  readonly start: Instant
  /** Work begun before this is provisional. Without `final_after` it is the start. */
  readonly cutoff: Instant
  readonly end: Instant
}

/** The newest work whose sync is proven. */
export interface SyncedWork {
  readonly period: string
  readonly startedAt: Instant
  readonly isPlaceholder: boolean
}

/** 1 Jan 1970 was a Thursday, and weeks begin on Monday. */
const FIRST_MONDAY: WallTime = 4 * DAY
const PERIODS_KEPT = 3

function floorTo(wall: WallTime, size: number, origin = 0): WallTime {
  return Math.floor((wall - origin) / size) * size + origin
}

function wallBounds(length: PeriodLength, wall: WallTime): { id: string; start: WallTime; end: WallTime } {
  const date = new Date(wall)
  const iso = date.toISOString()
  switch (length) {
    case "hour":
      return { id: iso.slice(0, 13), start: floorTo(wall, HOUR), end: floorTo(wall, HOUR) + HOUR }
    case "day":
      return { id: iso.slice(0, 10), start: floorTo(wall, DAY), end: floorTo(wall, DAY) + DAY }
    case "week": {
      // ISO 8601: a week belongs to the year of its Thursday.
      const start = floorTo(wall, WEEK, FIRST_MONDAY)
      const year = new Date(start + 3 * DAY).getUTCFullYear()
      const week = Math.floor((start + 3 * DAY - Date.UTC(year, 0)) / WEEK) + 1
      return { id: `${year}-W${String(week).padStart(2, "0")}`, start, end: start + WEEK }
    }
    case "month": {
      const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()]
      return { id: iso.slice(0, 7), start: Date.UTC(year, month), end: Date.UTC(year, month + 1) }
    }
  }
}

/** Undefined for a job without `once_per`. Periods follow the wall clock, so an hour that is repeated is one period. */
export function periodAt(job: JobPlan, instant: Instant): Period | undefined {
  if (!job.oncePer) return undefined
  const { id, start, end } = wallBounds(job.oncePer, wallTime(instant, job.timezone))
  const reach = (wall: WallTime): Instant => instantReaching(wall, job.timezone)
  return { id, start: reach(start), cutoff: reach(start + (job.finalAfter ?? 0)), end: reach(end) }
}

export function periodState(job: JobPlan, state: JobState, period: Period, now: Instant): PeriodState {
  if (state.pending && periodAt(job, state.pending.work.startedAt)?.id === period.id) return "unsynced"
  const synced = state.synced?.findLast((work) => work.period === period.id)
  if (!synced) return "absent"
  if (synced.isPlaceholder) return "placeholder"
  if (synced.startedAt >= period.cutoff) return "final"
  return now < period.cutoff ? "provisional" : "stale"
}

/** Remembers the last few periods, and the oldest since the last final one, which `not-final` speaks of. */
export function withSyncedPeriod(job: JobPlan, state: JobState, { startedAt, evidence }: Work): JobState {
  const period = periodAt(job, startedAt)
  if (!period) return state
  const isPlaceholder = evidence.placeholder === true
  const lastFinalAt = !isPlaceholder && startedAt >= period.cutoff ? startedAt : state.lastFinalAt
  const others = (state.synced ?? []).filter((work) => work.period !== period.id)
  const all = [...others, { period: period.id, startedAt, isPlaceholder }]
  const oldestUnsettled = all.find((work) => work.startedAt > (lastFinalAt ?? 0))
  const synced = all.filter((work, index) => work === oldestUnsettled || index >= all.length - PERIODS_KEPT)
  return { ...state, synced, lastFinalAt }
}

/** The period that `now` falls in, and how it stands. */
export function currentPeriod(
  job: JobPlan,
  state: JobState,
  now: Instant,
): (Period & { state: PeriodState }) | undefined {
  const period = periodAt(job, now)
  return period && { ...period, state: periodState(job, state, period, now) }
}
