import { StopgapError } from "../errors.ts"
import { own } from "../names.ts"
import { MERIDIEM, MONTH_NAME, type Order, THEN_TIME, WEEKDAY, whole, YEAR, ZONE } from "./date-patterns.ts"

/** What a bare number counts. */
export type Unit = "seconds" | "milliseconds" | "microseconds" | "nanoseconds" | "spreadsheet days"

export interface DateFormat {
  readonly order?: Order
  readonly unit?: Unit
  readonly pattern?: RegExp
}

const NAMED: readonly (readonly [RegExp, DateFormat])[] = [
  [/^(iso(-?8601)?|auto)$/, {}],
  [/^(day-?first|dmy)$/, { order: "day-first" }],
  [/^(month-?first|mdy)$/, { order: "month-first" }],
  [/^(year-?first|ymd)$/, { order: "year-first" }],
  [/^(%s|epoch|unix|((epoch|unix)-)?(s|seconds))$/, { unit: "seconds" }],
  [/^((epoch|unix)-)?(ms|millis(econds)?)$/, { unit: "milliseconds" }],
  [/^((epoch|unix)-)?(us|micros(econds)?)$/, { unit: "microseconds" }],
  [/^((epoch|unix)-)?(ns|nanos(econds)?)$/, { unit: "nanoseconds" }],
  [/^(excel|spreadsheet|serial)$/, { unit: "spreadsheet days" }],
]

const twoDigits = (name: string): string => String.raw` ?(?<${name}>\d\d?)`

const DIRECTIVES: Readonly<Record<string, string>> = {
  Y: YEAR,
  y: YEAR,
  m: twoDigits("month"),
  b: MONTH_NAME,
  B: MONTH_NAME,
  h: MONTH_NAME,
  d: twoDigits("day"),
  e: twoDigits("day"),
  a: WEEKDAY,
  A: WEEKDAY,
  H: twoDigits("hour"),
  I: twoDigits("hour"),
  k: twoDigits("hour"),
  l: twoDigits("hour"),
  M: twoDigits("minute"),
  S: twoDigits("second"),
  f: String.raw`(?<fraction>\d{1,12})`,
  p: MERIDIEM,
  z: ZONE,
  Z: ZONE,
  "%": "%",
}

const SHORTHANDS: Readonly<Record<string, string>> = {
  "%F": "%Y-%m-%d",
  "%T": "%H:%M:%S",
  "%R": "%H:%M",
  "%D": "%m/%d/%y",
}

/** The letters of spreadsheets, Java and Moment, as strftime has them. An `m` beside a time's other parts is the minute. */
const LETTERS: readonly (readonly [string, string])[] = [
  ["[yY]+", "%Y"],
  ["[mM]{3,4}", "%b"],
  ["(?<=[hH][:.]?)[mM]{1,2}", "%M"],
  ["[mM]{1,2}", "%m"],
  ["[dD]{3,4}|E+", "%a"],
  ["[dD]{1,2}", "%d"],
  ["[hH]{1,2}", "%H"],
  ["S{3,}", "%f"],
  ["[sS]{1,2}", "%S"],
  ["AM/PM|[aA]", "%p"],
  ["[zZX]+", "%z"],
]

function toStrftime(format: string): string {
  const tokens = new RegExp(`${LETTERS.map(([letters]) => `(${letters})`).join("|")}|'([^']*)'`, "g")
  return format.replace(tokens, (_, ...groups: (string | undefined)[]) => {
    const index = groups.findIndex((group) => group !== undefined)
    return LETTERS[index]?.[1] ?? groups[index] ?? ""
  })
}

function toPattern(strftime: string): string | undefined {
  let isKnown = true
  const pattern = strftime
    .replace(/%./g, (directive) => SHORTHANDS[directive] ?? directive)
    .replace(/%[-:]?(.?)|[\\^$.*+?()[\]{}|/]/g, (literal, letter: string | undefined) => {
      if (letter === undefined) return `\\${literal}`
      isKnown &&= Object.hasOwn(DIRECTIVES, letter)
      return own(DIRECTIVES, letter) ?? ""
    })
  const groups = pattern.match(/\(\?<\w+>/g) ?? []
  if (!isKnown || !pattern.includes("<month>") || new Set(groups).size < groups.length) return undefined
  return /<(hour|zone|meridiem|minute|second|fraction)>/.test(pattern) ? pattern : pattern + THEN_TIME
}

/** Reads the `date_format` option: a name such as day-first, strftime's `%d/%m/%Y`, or `DD/MM/YYYY`. */
export function parseDateFormat(written: string): DateFormat {
  const name = written.toLowerCase().replace(/[_ ]/g, "-")
  const named = NAMED.find(([names]) => names.test(name))
  if (named) return named[1]
  const strftime = written.includes("%") ? written : toStrftime(written)
  const pattern = toPattern(strftime)
  if (pattern === undefined) {
    throw new StopgapError(
      `date_format "${written}" is not a date format.`,
      "Write day-first, month-first, epoch-seconds, epoch-ms, excel, or a pattern such as %d/%m/%Y or DD/MM/YYYY.",
    )
  }
  return { pattern: whole(pattern) }
}
