import { StopgapError } from "../errors.ts"
import { FIELDS, hasWeekday, parseField } from "./field.ts"
import type { Pattern } from "./pattern.ts"

const NICKNAMES: ReadonlyMap<string, string> = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
])

/** A crontab's five time fields, with the meaning that Debian's cron gives them: see crontab(5) and cron(8). */
export function parseCron(expression: string): Pattern {
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = fieldsOf(expression)
  const minutes = parseField(minute, FIELDS.minute, "-")
  const hours = parseField(hour, FIELDS.hour, "-")
  const days = parseField(day, FIELDS.day, "-")
  const months = parseField(month, FIELDS.month, "-")
  const weekdays = parseField(weekday, FIELDS.weekday, "-")
  // cron looks only at a field's first character, so `*/2` counts as a wildcard and `1-31` does not.
  const anyWild = (...fields: string[]): boolean => fields.some((field) => field.startsWith("*"))
  return {
    hasMonth: (date) => months.includes(date.getUTCMonth() + 1),
    hasDay: anyWild(day, weekday)
      ? (date) => days.includes(date.getUTCDate()) && hasWeekday(weekdays, date)
      : (date) => days.includes(date.getUTCDate()) || hasWeekday(weekdays, date),
    hours,
    minutes,
    seconds: [0],
    clockChange: anyWild(minute, hour) ? "follow-the-clock" : "once",
  }
}

function fieldsOf(expression: string): string[] {
  const fields = (NICKNAMES.get(expression.toLowerCase()) ?? expression).split(" ")
  if (fields.length === 5) return fields
  if (expression.startsWith("@")) {
    throw new StopgapError(`cron knows ${[...NICKNAMES.keys()].join(", ")} and @reboot, not "${expression}"`)
  }
  const advice = fields.length === 6 ? '; for seconds, write "every 30s"' : ""
  throw new StopgapError(
    `cron takes five fields (minute, hour, day, month, weekday), and "${expression}" has ${fields.length}${advice}`,
  )
}
