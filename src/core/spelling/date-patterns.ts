/**
 * The ways in which dates are written, as regular expressions that all use the same group names:
 * year, month, day, hour, minute, second, fraction, meridiem and zone.
 */

/** RFC 5322's names, and those that mean one offset everywhere. */
export const ZONE_HOURS: Readonly<Record<string, number>> = {
  ...{ Z: 0, UT: 0, UTC: 0, GMT: 0, WET: 0, WEST: 1, BST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3 },
  ...{ EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7 },
  ...{ HKT: 8, SGT: 8, JST: 9, KST: 9, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13 },
}

/** Latin letters, with their accents. `\p{L}` would cost a millisecond for each pattern that holds it. */
const LETTER = "a-z\u00e0-\u017f"

export const ZONE: string = String.raw`(?<zone>(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|${Object.keys(ZONE_HOURS).join("|")})(?![${LETTER}\d])(?: [A-Z]{2,3}T| UTC| ?\([^)]+\)|\[[\w/+-]+\])?`
export const MERIDIEM: string = String.raw`(?<meridiem>[ap])\.?m\.?(?![${LETTER}])`
export const MONTH_NAME: string = String.raw`(?<month>[${LETTER}]{3,10})\.?`
export const WEEKDAY: string = String.raw`[${LETTER}]{2,10}\.?`
export const YEAR: string = String.raw`(?<year>\d{4}|\d\d)`

const CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,12}))?)?`
const TIME = `${CLOCK}(?: ?${MERIDIEM})?(?: Uhr)?(?: ?${ZONE})?`
export const THEN_TIME: string = `(?:(?:,? (?:at |um |- )?|[T:_])${TIME})?`

const FULL_YEAR = String.raw`(?<year>\d{4})`
const MONTH = String.raw`(?<month>\d\d?)`
const DAY = String.raw`(?<day>\d\d?)`
const DAY_IN_WORDS = String.raw`${DAY}(?:st|nd|rd|th|er|\.)?`
const AFTER_WEEKDAY = `(?:${WEEKDAY},? )?`
const COMPACT_CLOCK = String.raw`(?<hour>\d\d)(?<minute>\d\d)(?:(?<second>\d\d)(?:\.(?<fraction>\d{1,9}))?)?`

const WITH_A_DAY = [
  // ISO 8601, 2026/08/03, 2026-Aug-03
  `${FULL_YEAR}(?<mark>[-/.])(?<month>\\d\\d?|[a-z]{3})\\k<mark>${DAY}${THEN_TIME}`,
  // The date command and ctime: Mon Aug  3 09:00:00 UTC 2026
  `${AFTER_WEEKDAY}${MONTH_NAME} ${DAY} ${TIME} ${FULL_YEAR}`,
  // 3 Aug 2026, RFC 2822, Jira's 20/Aug/25 12:38 PM, access logs' 03/Aug/2026:09:00:00 +0000
  `${AFTER_WEEKDAY}${DAY_IN_WORDS}(?: of | de |[-/ ])?${MONTH_NAME}(?: de |, |[-/ ])?${YEAR}(?!\\d|:\\d\\d(?:$| ))${THEN_TIME}`,
  // Aug 3, 2026
  `${AFTER_WEEKDAY}${MONTH_NAME}[-/ ]${DAY_IN_WORDS}(?:, ?|[-/ ])${YEAR}(?![\\d:])${THEN_TIME}`,
  // Syslog, which leaves the year out: Aug  3 09:00:00
  `${MONTH_NAME} ${DAY} ${TIME}`,
  `${FULL_YEAR}[年년] ?${MONTH}[月월] ?${DAY}[日일]${THEN_TIME}`,
]

const numeric = (first: string, second: string, third: string): string =>
  `${AFTER_WEEKDAY}${first}(?<mark>[-/.]) ?${second}\\k<mark> ?${third}${THEN_TIME}`

export function whole(pattern: string): RegExp {
  return new RegExp(`^(?:${pattern})$`, "i")
}

/** Spellings that have one reading. */
export const PLAIN_SPELLINGS: readonly RegExp[] = [
  ...WITH_A_DAY,
  // 20260803, 20260803T090000Z
  String.raw`(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)(?:[T_ -]?${COMPACT_CLOCK}(?:${ZONE})?)?`,
  // Monthly figures: 2026-08, Aug 2026
  String.raw`${FULL_YEAR}-(?<month>\d\d)`,
  `${MONTH_NAME}[ -]${FULL_YEAR}`,
].map(whole)

export type Order = "day-first" | "month-first" | "year-first"

/** Spellings such as 03/08/26, which only the rest of their column can decide. */
export const ORDERED_SPELLINGS: Readonly<Record<Order, RegExp>> = {
  "day-first": whole(numeric(DAY, MONTH, YEAR)),
  "month-first": whole(numeric(MONTH, DAY, YEAR)),
  "year-first": whole(String.raw`(?<year>\d\d)-(?<month>\d\d)-(?<day>\d\d)${THEN_TIME}`),
}

/** Finds the same spellings inside a longer text. */
export const EMBEDDED_SPELLINGS: readonly RegExp[] = [...WITH_A_DAY, numeric(DAY, MONTH, YEAR)].map(
  (pattern) => new RegExp(`(?<![${LETTER}\\d.])(?:${pattern.replace(AFTER_WEEKDAY, "")})(?!\\.?\\d)`, "i"),
)
