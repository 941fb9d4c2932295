import { type Duration, HOUR, type Instant, MINUTE } from "../time.ts"
import type { Schedule } from "./schedule.ts"
import { SLIGHTLY_EARLY } from "./slots.ts"

/** Zones lie whole quarters of an hour apart, and none that people confuse closer than half an hour. */
const ZONE_STEP: Duration = 15 * MINUTE
const SMALLEST_SHIFT: Duration = 30 * MINUTE
const LARGEST_SHIFT: Duration = 14 * HOUR
/** One start at a round hour may be a person; two at the same distance from their slots are a timer. */
const STARTS_NEEDED = 2

export interface ZoneShift {
  /** Negative when the runs come early. */
  readonly by: Duration
  /** The first recent start that shows it. */
  readonly since: Instant
}

/** The distance that these starts, none of them on time, keep from their slots, if a time zone explains it. */
export function zoneShift(schedule: Schedule, starts: readonly Instant[]): ZoneShift | undefined {
  if (starts.length < STARTS_NEEDED) return undefined
  const distances = starts.flatMap((start) =>
    [schedule.previous(start), schedule.next(start)].map((slot) => start - (slot ?? start)),
  )
  const [best] = [...new Set(distances.map((distance) => Math.round(distance / ZONE_STEP) * ZONE_STEP))]
    .filter((by) => Math.abs(by) >= SMALLEST_SHIFT && Math.abs(by) <= LARGEST_SHIFT)
    .map((by) => ({ by, slots: slotsHit(shifted(schedule, by), starts) }))
    .sort((a, b) => b.slots.length - a.slots.length || Math.abs(a.by) - Math.abs(b.by))
  return best && best.slots.length >= STARTS_NEEDED
    ? { by: best.by, since: Math.min(...best.slots) }
    : undefined
}

export function shifted(schedule: Schedule, by: Duration): Schedule {
  const moved = (slot: Instant | undefined): Instant | undefined => (slot === undefined ? slot : slot + by)
  return {
    next: (after) => moved(schedule.next(after - by)),
    previous: (before) => moved(schedule.previous(before - by)),
  }
}

function slotsHit(schedule: Schedule, starts: readonly Instant[]): Instant[] {
  const hits = starts.flatMap((start) => {
    const slot = schedule.next(start - SLIGHTLY_EARLY)
    return slot !== undefined && slot <= start + SLIGHTLY_EARLY ? [slot] : []
  })
  return [...new Set(hits)]
}
