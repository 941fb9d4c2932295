import type { Concern } from "./finding.ts"
import { ago, type Duration, HOUR, type Instant, MINUTE } from "./time.ts"

/** When `tick` or `serve` last looked. */
export interface SweepRecord {
  readonly lastAt: Instant
  /** The time between the last two sweeps that were not downtime apart. */
  readonly interval?: Duration
  /** The last downtime or sleep: the sweep before it, and the one after. */
  readonly pausedAt?: Instant
  readonly resumedAt?: Instant
}

const LEAST_PATIENCE: Duration = 15 * MINUTE
const MOST_PATIENCE: Duration = 3 * HOUR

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
