import { instantReaching, instantsShowing, offsetAt, type WallTime, type Zone } from "../calendar.ts"
import { DAY, type Duration, HOUR, type Instant, MINUTE, SECOND } from "../time.ts"
import { FIELDS } from "./field.ts"
import type { Schedule } from "./schedule.ts"

/** What a run does when the clocks change. */
export type ClockChange =
  /** Whenever the clocks show its time: never in a spring gap, twice in an autumn fold. */
  | "follow-the-clock"
  /** Exactly once: as a spring gap ends, and on the first pass through an autumn fold. */
  | "once"
  /** Never in a spring gap, and on the first pass through an autumn fold. */
  | "at-most-once"

/** The wall-clock times that a cron line or an OnCalendar event names. */
export interface Pattern {
  /** These two read the date's UTC fields. */
  readonly hasMonth: (date: Date) => boolean
  readonly hasDay: (date: Date) => boolean
  readonly hours: ReadonlySet<number>
  readonly minutes: ReadonlySet<number>
  readonly seconds: ReadonlySet<number>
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
  const offsets = new Set([-1, 1].map((side) => offsetAt(from + side * LARGEST_CLOCK_CHANGE, zone)))
  const slots = [...offsets].flatMap((offset) => {
    let wall = nearestWallTime(pattern, from + offset, direction)
    for (; wall !== undefined; wall = nearestWallTime(pattern, wall, direction)) {
      const beyond = runsAt(wall, pattern.clockChange, zone).filter((slot) => (slot - from) * direction > 0)
      if (beyond.length > 0) return beyond
    }
    return []
  })
  return slots.sort((a, b) => (a - b) * direction)[0]
}

function runsAt(wall: WallTime, clockChange: ClockChange, zone: Zone): Instant[] {
  if (clockChange === "once") return [instantReaching(wall, zone)]
  return instantsShowing(wall, zone).slice(0, clockChange === "at-most-once" ? 1 : 2)
}

/** Leaves each month, day, hour or minute that does not match in one step. */
function nearestWallTime(pattern: Pattern, from: WallTime, direction: Direction): WallTime | undefined {
  let wall = (direction > 0 ? Math.floor(from / SECOND) + 1 : Math.ceil(from / SECOND) - 1) * SECOND
  while (wall >= -DAY && wall < END_OF_TIME) {
    const date = new Date(wall)
    const inMonth = pattern.hasMonth(date)
    const found = inMonth && pattern.hasDay(date) ? nearestTimeOfDay(pattern, wall, direction) : undefined
    if (found !== undefined) return found
    wall = inMonth ? leave(wall, DAY, direction) : leaveMonth(date, direction)
  }
  return undefined
}

function nearestTimeOfDay(pattern: Pattern, from: WallTime, direction: Direction): WallTime | undefined {
  const midnight = startOf(from, DAY)
  let time = from - midnight
  while (time >= 0 && time < DAY) {
    if (!pattern.hours.has(Math.floor(time / HOUR))) time = leave(time, HOUR, direction)
    else if (!pattern.minutes.has(Math.floor(time / MINUTE) % 60)) time = leave(time, MINUTE, direction)
    else if (!pattern.seconds.has((time / SECOND) % 60)) time += direction * SECOND
    else return midnight + time
  }
  return undefined
}

function startOf(wall: WallTime, unit: Duration): WallTime {
  return Math.floor(wall / unit) * unit
}

function leave(wall: WallTime, unit: Duration, direction: Direction): WallTime {
  return startOf(wall, unit) + (direction > 0 ? unit : -SECOND)
}

function leaveMonth(date: Date, direction: Direction): WallTime {
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()]
  return direction > 0 ? Date.UTC(year, month + 1) : Date.UTC(year, month) - SECOND
}
