import { isZone, type Zone } from "../calendar.ts"
import { StopgapError } from "../errors.ts"
import { FIELDS, hasWeekday, parseField, parseSpans, range } from "./field.ts"
import type { Pattern } from "./pattern.ts"

const SHORTHANDS: ReadonlyMap<string, string> = new Map([
  ["minutely", "*:*"],
  ["hourly", "*:00"],
  ["daily", "00:00"],
  ["weekly", "Mon"],
  ["monthly", "*-01"],
  ["quarterly", "01,04,07,10-01"],
  ["semiannually", "01,07-01"],
  ["semi-annually", "01,07-01"],
  ["yearly", "01-01"],
  ["annually", "01-01"],
])

const WEEKDAYS = /(?<weekdays>(?:mon|tue|wed|thu|fri|sat|sun)[a-z.,-]*?),? /
const DATE = /(?:(?<year>[\d*.,/]+)-)?(?<month>[\d*.,/]+)(?<counting>[-~])(?<day>[\d*.,/]+) /
const TIME = /(?<hour>[\d*.,/]+):(?<minute>[\d*.,/]+)(?::(?<second>[\d*.,/]+))? /
const EVENT = new RegExp(`^${[WEEKDAYS, DATE, TIME].map(({ source }) => `(?:${source})?`).join("")}$`, "i")

/** A calendar event of systemd.time(7): `[weekdays] [[year-]month-day] [hour:minute[:second]] [zone]`. */
export function parseOnCalendar(expression: string): { pattern: Pattern; zone?: Zone } {
  const { event, zone } = splitZone(expression)
  const parts = EVENT.exec(`${SHORTHANDS.get(event.toLowerCase()) ?? event} `)?.groups
  if (!parts) {
    throw new StopgapError(
      `"${expression}" is not cron ("0 6 * * *"), an interval ("every 5m") or OnCalendar ("Mon..Fri 06:00")`,
    )
  }
  const {
    weekdays = "*",
    year = "*",
    month = "*",
    counting,
    day = "*",
    hour = "0",
    minute = "0",
    second = "0",
  } = parts
  const years = parseField(year.replace(/(?<![\d/])\d\d?(?!\d)/g, withCentury), FIELDS.year, "..")
  const months = parseField(month, FIELDS.month, "..")
  const daysOfWeek = parseField(weekdays, FIELDS.weekday, /\.\.|-/)
  const hasDate = counting === "~" ? fromMonthEnd(day) : fromMonthStart(day)
  const pattern: Pattern = {
    years,
    hasMonth: (date) => months.includes(date.getUTCMonth() + 1),
    hasDay: (date) => hasDate(date) && hasWeekday(daysOfWeek, date),
    hours: parseField(hour, FIELDS.hour, ".."),
    minutes: parseField(minute, FIELDS.minute, ".."),
    seconds: parseField(second, FIELDS.second, ".."),
    clockChange: "at-most-once",
  }
  return { pattern, zone }
}

function splitZone(expression: string): { event: string; zone?: Zone } {
  const [, event, zone] = /^(.+) ([a-z][\w/+-]*)$/i.exec(expression) ?? []
  if (event === undefined || zone === undefined) return { event: expression }
  if (isZone(zone)) return { event, zone }
  if (zone.includes("/")) throw new StopgapError(`"${zone}" is not a time zone, such as Europe/Berlin`)
  return { event: expression }
}

function withCentury(year: string): string {
  return String(Number(year) + (Number(year) < 70 ? 2000 : 1900))
}

function fromMonthStart(text: string): (date: Date) => boolean {
  const days = parseField(text, FIELDS.day, "..")
  return (date) => days.includes(date.getUTCDate())
}

/** `~1` is the last day. A step with no end runs towards it, so `~7/1` is the last seven days. */
function fromMonthEnd(text: string): (date: Date) => boolean {
  const days = new Set(
    parseSpans(text, FIELDS.day, "..").flatMap(({ first, last, step }) =>
      last === undefined && step ? range(first, 1, -step) : range(first, last ?? first, step),
    ),
  )
  return (date) => {
    const lastDay = new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0)).getUTCDate()
    return days.has(lastDay - date.getUTCDate() + 1)
  }
}
