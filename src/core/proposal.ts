// What a sample of rows suggests for a dataset's `date`, `key` and `max_age`.
import type { Zone } from "./calendar.ts"
import type { Cell } from "./column.ts"
import { DateSurvey } from "./spelling/dates.ts"
import { DAY, type Duration, HOUR, type Instant } from "./time.ts"

export interface SampledColumn {
  readonly name: string
  readonly values: readonly Cell[]
}

export interface DateProposal {
  readonly column: string
  readonly newest: Instant
  /** The average time from one date to the next. */
  readonly step?: Duration
}

const LEAST_SHARE_DATED = 0.9
const TIME_NAME = /date|time|day|when|epoch|created|updated|modified|(^|[ _-])(ts|at|on)$/i
const LIFETIME_NAME = /birth|dob|due|expir|until|deadline/i
const KEY_NAME = /^(id|key|uuid|guid|sku|slug|code|path|url|number|no)$/i
const NUMBER = /^-?[\d.,]+$/

function datesIn({ name, values }: SampledColumn, zone: Zone, now: Instant): DateProposal | undefined {
  const distinct = new Set(values.filter((value) => value !== null))
  // A number is a date only under a name that says so.
  const isNumeric = [...distinct].every((value) => /^-?\d+([.,]\d+)?$/.test(value))
  if (LIFETIME_NAME.test(name) || (isNumeric && !TIME_NAME.test(name))) return undefined
  try {
    const survey = new DateSurvey({ column: name, zone, now })
    for (const value of distinct) survey.add(value)
    const { oldest, newest, usable } = survey.range()
    if (
      oldest === undefined ||
      newest === undefined ||
      usable < LEAST_SHARE_DATED * distinct.size ||
      newest > now + DAY
    )
      return undefined
    return { column: name, newest, step: usable > 1 ? (newest - oldest) / (usable - 1) : undefined }
  } catch {
    return undefined // Dates that could be read in two ways are for the user to settle.
  }
}

/** Of several date columns, the one that reaches nearest to the present says most about freshness. */
export function proposeDate(
  columns: readonly SampledColumn[],
  zone: Zone,
  now: Instant,
): DateProposal | undefined {
  return columns.flatMap((column) => datesIn(column, zone, now) ?? []).sort((a, b) => b.newest - a.newest)[0]
}

/** A column with no gap and no repeat, which is named like a key or stands first and is no measurement. */
export function proposeKey(columns: readonly SampledColumn[]): string | undefined {
  const isUnique = ({ values }: SampledColumn): boolean =>
    values.length > 1 && values.every(Boolean) && new Set(values).size === values.length
  const candidates = [
    ...columns.filter(({ name }) => KEY_NAME.test(name)),
    ...columns.filter(({ name }) => /[ _-](id|no|number|key|code)$|[a-z]Id$/.test(name)),
    ...columns.slice(0, 1).filter(({ values }) => !values.every((value) => NUMBER.test(value ?? ""))),
  ]
  return candidates.find(isUnique)?.name
}

/** Three of the data's own steps, and no less than two waits for its producer, in whole hours or days. */
export function proposeMaxAge(step: Duration | undefined, wait: Duration | undefined): Duration | undefined {
  const age = Math.max(3 * (step ?? 0), 2 * (wait ?? 0))
  const unit = age > DAY ? DAY : HOUR
  return age > 0 ? Math.ceil(age / unit) * unit : undefined
}
