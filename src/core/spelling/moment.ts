import { instantReaching, offsetAt, type WallTime, type Zone } from "../calendar.ts"
import { own } from "../names.ts"
import { DAY, type Duration, HOUR, type Instant, MINUTE, SECOND } from "../time.ts"
import type { Unit } from "./date-format.ts"
import { ZONE_HOURS } from "./date-patterns.ts"

/** A date or time that was written as text. */
export interface Moment {
  readonly at: Instant
  /** What lies below the millisecond: 0 to 999,999. */
  readonly nanos: number
  /** How many digits of a second's fraction were written. */
  readonly digits: number
  readonly hasTime: boolean
  readonly hasZone: boolean
}

/** The groups that a date pattern matched. */
export type DateParts = Readonly<Record<string, string | undefined>>

const ENGLISH_MONTHS = "january february march april may june july august september october november december"
const OTHER_LANGUAGES = ["de", "fr", "es", "it", "pt", "nl", "sv", "da"]

const FRACTION_DIGITS = { seconds: 0, milliseconds: 3, microseconds: 6, nanoseconds: 9 }
const SPREADSHEET_DAY_ZERO: WallTime = Date.UTC(1899, 11, 30)
const LATEST: Instant = Date.UTC(9999, 11, 31)

const englishMonths = ENGLISH_MONTHS.split(" ")
let otherMonths: string[] | undefined

function monthNumber(written: string): number {
  if (/^\d/.test(written)) return Number(written)
  const isMeant = (name: string): boolean => name.startsWith(written.toLowerCase())
  const english = englishMonths.findIndex(isMeant)
  if (english >= 0) return english + 1
  otherMonths ??= OTHER_LANGUAGES.flatMap((language) => {
    const names = new Intl.DateTimeFormat(language, { month: "long", timeZone: "UTC" })
    return englishMonths.map((_, month) => names.format(Date.UTC(2000, month)).toLowerCase())
  })
  const [only, rival] = new Set(otherMonths.flatMap((name, index) => (isMeant(name) ? (index % 12) + 1 : [])))
  return only !== undefined && rival === undefined ? only : Number.NaN
}

/** Two digits mean 1969 to 2068, as in POSIX. */
function fullYear(written: string): number {
  const year = Number(written)
  return written.length > 2 ? year : year + (year < 69 ? 2000 : 1900)
}

function offsetOf(zone: string): Duration {
  const [, sign, hours, minutes = 0] =
    /([+-])(\d\d?):?(\d\d)?$/.exec(zone.replace(/([+-])(\d{3})$/, "$10$2")) ?? []
  if (!sign) return (own(ZONE_HOURS, zone.toUpperCase()) ?? Number.NaN) * HOUR
  if (Number(hours) > 18 || Number(minutes) > 59) return Number.NaN
  return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE)
}

/** NaN for a day that the calendar does not have: Date would roll 31 February over into March. */
function midnightOf(year: number, month: number, day: number): WallTime {
  const midnight = Date.UTC(year, month - 1, day)
  const isReal = year >= 1000 && month >= 1 && month <= 12 && new Date(midnight).getUTCDate() === day
  return isReal ? midnight : Number.NaN
}

function timeOfDay(parts: DateParts): Duration {
  const [written, minute, second] = [
    Number(parts.hour ?? 0),
    Number(parts.minute ?? 0),
    Number(parts.second ?? 0),
  ]
  const half = parts.meridiem?.toLowerCase()
  const hour = half && written <= 12 ? (written % 12) + (half === "p" ? 12 : 0) : written
  const time = hour * HOUR + minute * MINUTE + second * SECOND
  const isReal = minute < 60 && second <= 60 && time <= DAY && !(half === "a" && written > 12)
  return isReal ? time : Number.NaN
}

function withFraction(
  second: Instant,
  fraction: string,
  hasTime: boolean,
  hasZone: boolean,
): Moment | undefined {
  if (!(second <= LATEST + DAY)) return undefined
  const nanos = fraction ? Number(fraction.padEnd(9, "0").slice(0, 9)) : 0
  return {
    at: second + Math.floor(nanos / 1e6),
    nanos: nanos % 1e6,
    digits: fraction.length,
    hasTime,
    hasZone,
  }
}

/** Places written dates in time. What names no zone is in `zone`; what names no year is in the twelve months up to `now`. */
export class Timeline {
  private readonly steadyOffsets = new Map<number, Duration | undefined>()

  constructor(
    private readonly zone: Zone,
    private readonly now: Instant,
  ) {}

  fromParts(parts: DateParts): Moment | undefined {
    const wall = this.midnight(parts) + timeOfDay(parts)
    if (Number.isNaN(wall)) return undefined
    const second = parts.zone ? wall - offsetOf(parts.zone) : this.instant(wall)
    return withFraction(second, parts.fraction ?? "", parts.hour !== undefined, parts.zone !== undefined)
  }

  /** `count` is digits, with or without a fraction. */
  fromCount(count: string, unit: Unit): Moment | undefined {
    if (unit === "spreadsheet days") {
      const wall = SPREADSHEET_DAY_ZERO + Math.round((Number(count) * DAY) / SECOND) * SECOND
      return wall > LATEST ? undefined : withFraction(this.instant(wall), "", wall % DAY !== 0, false)
    }
    const [whole = "", fraction = ""] = count.split(".")
    const digits = whole.padStart(FRACTION_DIGITS[unit] + 1, "0")
    const point = digits.length - FRACTION_DIGITS[unit]
    return withFraction(Number(digits.slice(0, point)) * SECOND, digits.slice(point) + fraction, true, true)
  }

  private midnight(parts: DateParts): WallTime {
    const [month, day] = [monthNumber(parts.month ?? ""), Number(parts.day ?? 1)]
    if (parts.year) return midnightOf(fullYear(parts.year), month, day)
    const tomorrow = this.now + DAY
    const year = new Date(tomorrow).getUTCFullYear()
    const thisYear = midnightOf(year, month, day)
    return thisYear <= tomorrow ? thisYear : midnightOf(year - 1, month, day)
  }

  /** Asking Intl costs more than all the rest, so it is asked once a day except where the clocks change. */
  private instant(wall: WallTime): Instant {
    const day = Math.floor(wall / DAY)
    if (!this.steadyOffsets.has(day)) {
      const before = offsetAt((day - 1) * DAY, this.zone)
      this.steadyOffsets.set(day, before === offsetAt((day + 2) * DAY, this.zone) ? before : undefined)
    }
    const offset = this.steadyOffsets.get(day)
    return offset === undefined ? instantReaching(wall, this.zone) : wall - offset
  }
}

/** ISO 8601 in UTC, with every digit of the fraction that is not a trailing zero. */
export function spellExactly({ at, nanos }: Moment): string {
  const digits = new Date(at).toISOString().slice(0, -1) + String(nanos).padStart(6, "0")
  return `${digits.replace(/\.?0*$/, "")}Z`
}
