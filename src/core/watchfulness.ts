import type { Concern } from "./finding.ts"
import { ago, type Duration, HOUR, type Instant, MINUTE, SECOND } from "./time.ts"

/** When `tick` or `serve` last looked. */
export interface SweepRecord {
  readonly lastAt: Instant
  /** The usual time between two sweeps. */
  readonly interval?: Duration
  /** The last downtime or sleep: the sweep before it, and the one after. */
  readonly pausedAt?: Instant
  readonly resumedAt?: Instant
}

const LEAST_PATIENCE: Duration = 15 * MINUTE
const MOST_PATIENCE: Duration = 3 * HOUR

/** Until a rhythm is known, a tick may turn out to be hourly. */
const SLOWEST_ASSUMED_RHYTHM: Duration = 65 * MINUTE
/** Ticks this close together were typed by hand, and say nothing of a rhythm. */
const FASTEST_RHYTHM: Duration = 5 * SECOND

function isDowntime({ lastAt, interval, pausedAt, resumedAt }: SweepRecord, gap: Duration): boolean {
  // The same long gap twice running is a slower rhythm.
  const gapBefore = resumedAt === lastAt ? lastAt - (pausedAt ?? lastAt) : 0
  if (gap > gapBefore / 1.5 && gap < gapBefore * 1.5) return false
  return gap > (interval === undefined ? SLOWEST_ASSUMED_RHYTHM : 3 * interval)
}

/** The record after a `tick`, which has to learn its own rhythm to tell downtime from it. */
export function ticked(earlier: SweepRecord | undefined, now: Instant): SweepRecord {
  const gap = now - (earlier?.lastAt ?? now)
  if (!earlier || gap < FASTEST_RHYTHM) return { ...earlier, lastAt: now }
  if (isDowntime(earlier, gap)) return { ...earlier, lastAt: now, pausedAt: earlier.lastAt, resumedAt: now }
  // It falls by halves, so that one extra tick by hand does not make the next hourly one look like downtime.
  return { ...earlier, lastAt: now, interval: Math.max(gap, (earlier.interval ?? 0) / 2) }
}

/** The record after a sweep of `serve`, which knows its rhythm, and since when it was away, if it was. */
export function served(
  earlier: SweepRecord | undefined,
  now: Instant,
  interval: Duration,
  awaySince?: Instant,
): SweepRecord {
  const record = { ...earlier, lastAt: now, interval }
  if (!earlier || awaySince === undefined) return record
  return { ...record, pausedAt: Math.max(earlier.lastAt, awaySince), resumedAt: now }
}

/** When the sweeps count as stopped: three were missed, and at least a quarter of an hour has passed. */
export function sweepDeadline({ lastAt, interval = 0 }: SweepRecord): Instant {
  return lastAt + Math.min(MOST_PATIENCE, Math.max(LEAST_PATIENCE, 3 * interval))
}

/** `scheduledSince` is when the first schedule was seen; undefined when there is none. */
export function unwatchedConcern(
  sweep: SweepRecord | undefined,
  scheduledSince: Instant | undefined,
  now: Instant,
): Concern<"stopgap"> | undefined {
  if (scheduledSince === undefined) return undefined
  const since = sweepDeadline(sweep ?? { lastAt: scheduledSince })
  if (now < since) return undefined
  const say = (silence: string): string =>
    `There are schedules, but ${silence}, so nobody is told of a missed run.`
  return {
    code: "unwatched",
    sentence: say(sweep ? "no tick or serve has swept lately" : "no tick or serve has ever swept"),
    withAges: sweep && say(`the last sweep was ${ago(sweep.lastAt, now)}`),
    next: "Run `stopgap serve`, or put `stopgap tick` in cron; `stopgap service` prints the lines.",
    since,
  }
}
