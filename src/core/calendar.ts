import { DAY, type Duration, type Instant, SECOND } from "./time.ts"

/** An IANA name, such as Europe/Berlin. */
export type Zone = string
/** YYYY-MM-DD. */
export type Day = string
/** What a zone's clocks show, held as if it were a UTC instant, so that Date's UTC methods do the calendar sums. */
export type WallTime = number

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]

const offsetFormats = new Map<Zone, Intl.DateTimeFormat>()

function offsetFormat(zone: Zone): Intl.DateTimeFormat {
  const format =
    offsetFormats.get(zone) ??
    new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" })
  offsetFormats.set(zone, format)
  return format
}

export function isZone(zone: string): boolean {
  try {
    offsetAt(0, zone)
    return true
  } catch {
    return false
  }
}

function askOffset(instant: Instant, zone: Zone): Duration {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(offsetFormat(zone).format(instant)) ?? []
  return (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * SECOND
}

const midnightOffsets = new Map<Zone, Map<number, Duration>>()

function offsetAtMidnight(utcDay: number, zone: Zone): Duration {
  const known = midnightOffsets.get(zone) ?? new Map<number, Duration>()
  const offset = known.get(utcDay) ?? askOffset(utcDay * DAY, zone)
  midnightOffsets.set(zone, known.set(utcDay, offset))
  return offset
}

/** How far the zone's clocks are ahead of UTC. Intl is slow, so it is asked afresh only on a day when they change. */
export function offsetAt(instant: Instant, zone: Zone): Duration {
  if (zone === "UTC") return 0
  const utcDay = Math.floor(instant / DAY)
  const offset = offsetAtMidnight(utcDay, zone)
  return offset === offsetAtMidnight(utcDay + 1, zone) ? offset : askOffset(instant, zone)
}

export function wallTime(instant: Instant, zone: Zone): WallTime {
  return instant + offsetAt(instant, zone)
}

/** Every instant at which the clocks show `wall`, earliest first: none in a spring gap, two in an autumn fold. */
export function instantsShowing(wall: WallTime, zone: Zone): Instant[] {
  const candidates = new Set([wall - offsetAt(wall - DAY, zone), wall - offsetAt(wall + DAY, zone)])
  return [...candidates].filter((instant) => wallTime(instant, zone) === wall)
}

/** The first instant at which the clocks show `wall` or have jumped past it. */
export function instantReaching(wall: WallTime, zone: Zone): Instant {
  const [first] = instantsShowing(wall, zone)
  if (first !== undefined) return first
  let before = wall - offsetAt(wall + DAY, zone)
  let after = wall - offsetAt(wall - DAY, zone)
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2)
    if (wallTime(middle, zone) < wall) before = middle
    else after = middle
  }
  return after
}

export function dayOf(instant: Instant, zone: Zone): Day {
  return new Date(wallTime(instant, zone)).toISOString().slice(0, 10)
}

export function daysBetween(from: Day, to: Day): number {
  return (Date.parse(to) - Date.parse(from)) / DAY
}

/** "3 Aug 2026". */
export function spellDay(day: Day): string {
  const date = new Date(day)
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`
}

/** "07:00". */
export function spellClock(instant: Instant, zone: Zone): string {
  return new Date(wallTime(instant, zone)).toISOString().slice(11, 16)
}

/** "3 Aug 2026 07:00". */
export function spellMoment(instant: Instant, zone: Zone): string {
  return `${spellDay(dayOf(instant, zone))} ${spellClock(instant, zone)}`
}
