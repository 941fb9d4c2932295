import type { Row } from "../core/column.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { type DateOptions, type DateRange, DateSurvey } from "../core/spelling/dates.ts"
import type { Instant } from "../core/time.ts"
import type { Column } from "./port.ts"
import { select, type Table } from "./table.ts"

export function dateOptionsOf(plan: DatasetPlan, column: Pick<Column, "name">, now: Instant): DateOptions {
  return { column: column.name, zone: plan.timezone, now, format: plan.dateFormat, epochUnit: plan.epochUnit }
}

export interface Tally {
  readonly rows: number
  readonly dates?: DateRange
}

/** Undefined where the extremes do not speak for the rest, as with a zero date, or seconds beside milliseconds. */
function rangeOfExtremes(extremes: Row, column: Column, options: DateOptions): DateRange | undefined {
  const [least, most, count] = extremes
  const survey = new DateSurvey(options)
  if (count === "0") return survey.range()
  if (!least || !most) return undefined
  const digits = (number: string): number => number.replace(/\..*/, "").length
  if (column.type === "number" && (digits(least) !== digits(most) || options.format)) return undefined
  return survey.add(least, Number(count) - 1) && survey.add(most) ? survey.range() : undefined
}

/**
 * Reads every spelling that the column holds. ISO times within one hour and zone sort as text,
 * so of those only the first and the last leave the engine.
 */
async function surveyDates(
  table: Table,
  column: Column,
  options: DateOptions,
  signal: AbortSignal,
): Promise<Tally> {
  const { dialect } = table.engine
  const isIso = "written LIKE '____-__-_____:__:__%'"
  const sql = `SELECT min(written), max(written), count(*)
    FROM (${select(table, [`${dialect.text(column)} AS written`])}) AS dates 
    GROUP BY CASE WHEN ${isIso} THEN substr(written, 1, 13) ELSE written END,
      CASE WHEN ${isIso} THEN ${dialect.withoutLeadingDigits("substr(written, 20)")} END
    ORDER BY 1`
  const survey = new DateSurvey(options)
  let rows = 0
  for await (const batch of table.engine.stream(sql, signal)) {
    for (const [first, last, count] of batch) {
      rows += Number(count)
      if (first && count !== "1") survey.add(first, Number(count) - 1)
      if (last) survey.add(last)
    }
  }
  return { rows, dates: survey.range() }
}

/** Counts the rows and finds the range of their dates, in one scan unless the column is odd. */
export async function tallyDates(
  table: Table,
  column: Column,
  options: DateOptions,
  signal: AbortSignal,
): Promise<Tally> {
  const isOrderedByEngine =
    (column.type === "time" || column.type === "number") && column.native !== "VARCHAR"
  if (!isOrderedByEngine) return surveyDates(table, column, options, signal)
  const text = (aggregate: string): string =>
    table.engine.dialect.text({ ...column, sql: `${aggregate}(${column.sql})` })
  const sql = select(table, ["count(*)", text("min"), text("max"), `count(${column.sql})`])
  const [[rows, ...extremes] = []] = await table.engine.all(sql, signal)
  const dates = rangeOfExtremes(extremes, column, options)
  return dates ? { rows: Number(rows), dates } : surveyDates(table, column, options, signal)
}
