import type { Options } from "csv-parse"
import { parse } from "csv-parse/sync"
import { mayBeGuarded, unguarded } from "../../core/csv.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { edgeOf, type Input } from "./input.ts"
import {
  type Cells,
  commonest,
  findLayout,
  HEAD_ROWS,
  isBlank,
  type Layout,
  rowWithNames,
} from "./table-layout.ts"

export interface Shape {
  readonly delimiter: string
  /** Its writer puts spaces around the separators, and they are no part of the values. */
  readonly isPadded: boolean
  /** Its cells may have the apostrophe that Stopgap puts before a formula. */
  readonly isGuarded: boolean
  readonly layout: Layout
  readonly head: readonly Cells[]
}

const HEAD_BYTES = 256 * 1024
/** In the order in which they win a tie: a comma is the likeliest to be part of a value. */
const DELIMITERS = ["\t", ";", "|", ","]
const EXCEL_HINT = /^"?sep=(.)"?[,; \t]*(?=[\r\n])/i
const QUOTED = /(?<=(?:^|[,;\t|]) ?)"[^"]*(?:""[^"]*)*"/gm
const LONGEST_RECORD = 64 * 2 ** 20

export function parserOptions(delimiter: string, isPadded: boolean): Options {
  return {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    trim: isPadded,
    max_record_size: LONGEST_RECORD,
  }
}

/** The rows of a piece of CSV, as far as they can be parsed. Excel's `sep=` line comes back as an empty row. */
export function leadingRows(text: string, delimiter: string, isPadded = false): Cells[] {
  const options = { ...parserOptions(delimiter, isPadded), to: HEAD_ROWS, skip_records_with_error: true }
  const rows: Cells[] = parse(text.replace(EXCEL_HINT, ""), options)
  return rows.map((row) => row.map(unguarded))
}

/** The separator under which the named columns appear, or else the most rows have one width. */
function findDelimiter(head: string, plan: DatasetPlan, usual: string): string {
  const stated = plan.delimiter ?? EXCEL_HINT.exec(head)?.[1]
  if (stated) return stated
  const unquoted = head.replace(QUOTED, (field) => field.replace(/[",;\t|\r\n]/g, "") || "x")
  const score = (delimiter: string): number => {
    const rows = leadingRows(unquoted, delimiter).filter((row) => !isBlank(row))
    const named = rows[rowWithNames(rows, plan)]
    const width = Array.isArray(plan.header)
      ? plan.header.length
      : (named?.length ?? commonest(rows.map(({ length }) => length).filter((length) => length > 1)))
    const fitting = rows.filter(({ length }) => length === width).length
    if (named) return HEAD_ROWS + fitting
    return fitting * 2 > rows.length || delimiter === usual ? fitting : fitting / 2
  }
  const scores = DELIMITERS.map((delimiter) =>
    unquoted.includes(delimiter) || delimiter === usual ? score(delimiter) : 0,
  )
  const best = Math.max(...scores)
  return (best >= 1 && DELIMITERS[scores.indexOf(best)]) || usual
}

export function shapeOf(input: Input, plan: DatasetPlan): Shape {
  const text = new TextDecoder().decode(edgeOf(input.path, HEAD_BYTES))
  const delimiter = findDelimiter(text, plan, input.format === "tsv" ? "\t" : ",")
  const asWritten = leadingRows(text, delimiter)
  const layout = findLayout(asWritten, plan, input.label)
  const top = Math.max(layout.top, EXCEL_HINT.test(text) ? 1 : 0)
  const isPadded = asWritten[Math.max(0, top - 1)]?.some((cell) => cell !== cell.trim()) ?? false
  const spelling = { delimiter, isPadded, isGuarded: mayBeGuarded(plan) }
  if (!isPadded) return { ...spelling, head: asWritten, layout: { ...layout, top } }
  const head = leadingRows(text, delimiter, true)
  return { ...spelling, head, layout: { ...findLayout(head, plan, input.label), top } }
}
