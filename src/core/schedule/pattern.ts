import { instantReaching, instantsShowing, offsetAt, type WallTime, type Zone } from "../calendar.ts"
import { DAY, type Duration, HOUR, type Instant, MINUTE, SECOND } from "../time.ts"
import { FIELDS } from "./field.ts"
import type { Schedule } from "./schedule.ts"

/** What a run does when the clocks change. */
type ClockChange =
  /** Whenever the clocks show its time: never in a spring gap, twice in an autumn fold. */
  | "follow-the-clock"
  /** Exactly once: as a spring gap ends, and on the first pass through an autumn fold. */
  | "once"
  /** Never in a spring gap, and on the first pass through an autumn fold. */
  | "at-most-once"

/** The wall-clock times that a cron line or an OnCalendar event names. */
export interface Pattern {
  /** Ascending. Default: all. */
  readonly years?: readonly number[]
  /** These two read the date's UTC fields. */
  readonly hasMonth: (date: Date) => boolean
  readonly hasDay: (date: Date) => boolean
  /** These three ascend. */
  readonly hours: readonly number[]
  readonly minutes: readonly number[]
  readonly seconds: readonly number[]
  readonly clockChange: ClockChange
}

type Direction = 1 | -1

const END_OF_TIME: WallTime = Date.UTC(FIELDS.year.most + 1, 0)
const LARGEST_CLOCK_CHANGE: Duration = 3 * HOUR

export function patternSchedule(pattern: Pattern, zone: Zone): Schedule {
  return {
    next: (after) => nearestSlot(pattern, zone, after, 1),
    previous: (before) => nearestSlot(pattern, zone, before, -1),
  }
}

/** Around a clock change, wall time is out of order, so the search runs under each offset in force nearby. */
function nearestSlot(pattern: Pattern, zone: Zone, from: Instant, direction: Direction): Instant | undefined {
  const earlier = offsetAt(from - LARGEST_CLOCK_CHANGE, zone)
  const later = offsetAt(from + LARGEST_CLOCK_CHANGE, zone)
  const search = (offset: Duration): Instant | undefined => {
    let wall = nearestWallTime(pattern, from + offset, direction)
    for (; wall !== undefined; wall = nearestWallTime(pattern, wall, direction)) {
      const runs = runsAt(wall, pattern.clockChange, zone)
      const slot = direction > 0 ? runs.find((run) => run > from) : runs.findLast((run) => run < from)
      if (slot !== undefined) return slot
    }
    return undefined
  }
  if (earlier === later) return search(later)
  return [search(earlier), search(later)]
    .filter((slot) => slot !== undefined)
    .sort((a, b) => (a - b) * direction)[0]
}

function runsAt(wall: WallTime, clockChange: ClockChange, zone: Zone): Instant[] {
  if (clockChange === "once") return [instantReaching(wall, zone)]
  return instantsShowing(wall, zone).slice(0, clockChange === "at-most-once" ? 1 : 2)
}

/** Leaves each year, month or day that does not match in one step. */
function nearestWallTime(pattern: Pattern, from: WallTime, direction: Direction): WallTime | undefined {
  let wall = (direction > 0 ? Math.floor(from / SECOND) + 1 : Math.ceil(from / SECOND) - 1) * SECOND
  while (wall >= -DAY && wall < END_OF_TIME) {
    const date = new Date(wall)
    if (pattern.years?.includes(date.getUTCFullYear()) === false) {
      wall = leaveYear(pattern.years, date, direction)
      continue
    }
    const inMonth = pattern.hasMonth(date)
    const found = inMonth && pattern.hasDay(date) ? nearestTimeOfDay(pattern, wall, direction) : undefined
    if (found !== undefined) return found
    wall = inMonth ? leaveDay(wall, direction) : leaveMonth(date, direction)
  }
  return undefined
}

function nearestTimeOfDay(pattern: Pattern, from: WallTime, direction: Direction): WallTime | undefined {
  const ordered = (values: readonly number[]): readonly number[] =>
    direction > 0 ? values : values.toReversed()
  const isBehind = (start: WallTime, length: Duration): boolean =>
    direction > 0 ? start + length <= from : start > from
  for (const hours of ordered(pattern.hours)) {
    const hour = midnightOf(from) + hours * HOUR
    if (isBehind(hour, HOUR)) continue
    for (const minutes of ordered(pattern.minutes)) {
      const minute = hour + minutes * MINUTE
      if (isBehind(minute, MINUTE)) continue
      const seconds = ordered(pattern.seconds).find((value) => !isBehind(minute + value * SECOND, SECOND))
      if (seconds !== undefined) return minute + seconds * SECOND
    }
  }
  return undefined
}

function midnightOf(wall: WallTime): WallTime {
  return Math.floor(wall / DAY) * DAY
}

function leaveDay(wall: WallTime, direction: Direction): WallTime {
  return midnightOf(wall) + (direction > 0 ? DAY : -SECOND)
}

function leaveMonth(date: Date, direction: Direction): WallTime {
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()]
  return direction > 0 ? Date.UTC(year, month + 1) : Date.UTC(year, month) - SECOND
}

/** Goes straight to the nearest of `years`, or past the end of time if none is left. */
function leaveYear(years: readonly number[], date: Date, direction: Direction): WallTime {
  const from = date.getUTCFullYear()
  const year = direction > 0 ? years.find((one) => one > from) : years.findLast((one) => one < from)
  if (year === undefined) return END_OF_TIME
  return direction > 0 ? Date.UTC(year, 0) : Date.UTC(year + 1, 0) - SECOND
}
