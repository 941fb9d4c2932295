import { statSync } from "node:fs"
import { pipeline } from "node:stream"
import { CsvError, parse } from "csv-parse"
import { StopgapError } from "../../core/errors.ts"
import { literal } from "../sql.ts"
import { ROWS_PER_BREATH } from "./collector.ts"
import { decimalShownBy, findDelimiter, hasExcelHint, leadingRows, parserOptions } from "./csv-dialect.ts"
import { CutOff, edgeOf, type Input, pathForDuckDb, textOf } from "./input.ts"
import type { Reading } from "./reading.ts"
import { distinctNames, repeatsIn, TableBody } from "./table.ts"
import { type Cells, findLayout, isBlank, isFooter, type Layout } from "./table-layout.ts"

interface Shape {
  readonly delimiter: string
  /** Its writer puts spaces around the separators, and they are no part of the values. */
  readonly isPadded: boolean
  readonly layout: Layout
  readonly head: readonly Cells[]
}

const HEAD_BYTES = 256 * 1024
const TAIL_BYTES = 64 * 1024
/** Below this, a file is read here, where every line can be accounted for at little cost. */
const LARGE_BYTES = 512 * 1024

function shapeOf(input: Input, { plan }: Reading): Shape {
  const bytes = edgeOf(input.path, HEAD_BYTES)
  const text = new TextDecoder().decode(bytes)
  const delimiter = findDelimiter(text, plan, input.format === "tsv" ? "\t" : ",")
  const asWritten = leadingRows(text, delimiter)
  const { top } = findLayout(asWritten, plan, input.label)
  const isPadded = asWritten[Math.max(0, top - 1)]?.some((cell) => cell !== cell.trim()) ?? false
  const head = isPadded ? leadingRows(text, delimiter, true) : asWritten
  const layout = findLayout(head, plan, input.label)
  return {
    delimiter,
    isPadded,
    head,
    layout: { ...layout, top: Math.max(layout.top, hasExcelHint(text) ? 1 : 0) },
  }
}

/** Whether both ends of a file are so regular that DuckDB will either read all of it rightly, or fail. */
function isClean({ path }: Input, { delimiter, isPadded, layout, head }: Shape): boolean {
  if (isPadded || delimiter.length > 1 || repeatsIn(layout.names).length > 0) return false
  if (head.slice(0, layout.top).some((row) => row.some((cell) => /[\r\n]/.test(cell)))) return false
  const fits = (row: Cells): boolean => isBlank(row) || row.length === layout.names.length
  const lastLine =
    edgeOf(path, -TAIL_BYTES)
      .toString()
      .replace(/[\r\n]+$/, "")
      .split(/[\r\n]/)
      .at(-1) ?? ""
  const [last] = leadingRows(lastLine, delimiter)
  // An odd number of quotes ends a value of several lines, or a file that is cut off. DuckDB can tell which.
  const endsInQuotes = lastLine.split('"').length % 2 === 0
  const endsWell = endsInQuotes || (last && !isBlank(last) && fits(last) && !isFooter(last, layout, true))
  return Boolean(endsWell) && head.slice(layout.top, -1).every(fits)
}

/** Everything is spelled out, because DuckDB's sniffer takes a damaged file for one of another shape. */
async function readInPlace(
  input: Input,
  { delimiter, layout }: Shape,
  { collector }: Reading,
): Promise<void> {
  const columns = layout.names.map((_, index) => `c${index}`)
  const scan = `read_csv(${pathForDuckDb(input.path)}, auto_detect = false, header = false, skip = ${layout.top},
    delim = ${literal(delimiter)}, quote = '"', escape = '"', strict_mode = true, compression = 'none',
    hive_partitioning = false, columns = {${columns.map((column) => `${column}: 'VARCHAR'`)}})`
  const isHeader = layout.names.map(
    (name, index) => `c${index} IS NOT DISTINCT FROM nullif(${literal(name)}, '')`,
  )
  const from = `(FROM ${scan} WHERE coalesce(${columns}) IS NOT NULL AND NOT (${isHeader.join(" AND ")}))`
  const names = distinctNames(layout.names)
  await collector.addRelation(
    {
      engine: await collector.context.duckdb(),
      from,
      columns: names.map((name, index) => ({ name, type: "untyped", sql: `c${index}`, native: "VARCHAR" })),
    },
    names.map((name) => collector.slotInAnyCase(name)),
  )
}

function lineEndsIn(row: Cells): number {
  let count = 0
  for (const cell of row) if (cell.includes("\n")) count += cell.split("\n").length - 1
  return count
}

/** A quote that opens a field by mistake runs on to the next quoted field, over the records between. */
function hasRunawayQuote(row: Cells, { delimiter, layout }: Shape): boolean {
  return row.some(
    (cell) =>
      cell.startsWith('"') &&
      cell.slice(cell.lastIndexOf("\n") + 1 || cell.length).includes(`${delimiter}"`) &&
      cell.split(delimiter).length >= layout.names.length,
  )
}

async function readCarefully(input: Input, shape: Shape, { collector }: Reading): Promise<void> {
  const body = new TableBody(shape.layout, collector, `${input.label} line`)
  const endsInLineEnd = /[\r\n]/.test(edgeOf(input.path, -1).toString())
  const parser = parse(parserOptions(shape.delimiter, shape.isPadded))
  let [line, count] = [1, 0]
  let last: { row: Cells; line: number } | undefined
  try {
    for await (const row of pipeline(textOf(input), parser, () => {}) as AsyncIterable<Cells>) {
      const lineEnds = lineEndsIn(row)
      if (++count > shape.layout.top) {
        if (lineEnds && hasRunawayQuote(row, shape))
          body.skip(line, `a stray quote takes in ${lineEnds + 1} lines`)
        else body.add(row, line)
        last = { row, line }
      }
      line += 1 + lineEnds
      if (count % ROWS_PER_BREATH === 0) await collector.breathe()
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    if (error.code === "CSV_QUOTE_NOT_CLOSED") {
      throw new CutOff(input, `inside a quote that opens in row ${Number(error.records) + 1}`)
    }
    throw new StopgapError(
      `${input.label} is not valid CSV at line ${error.lines}.`,
      "Check the quotes there.",
    )
  }
  if (last && !endsInLineEnd && body.isPartial(last.row)) throw new CutOff(input, `in line ${last.line}`)
  body.end()
}

export async function readCsv(input: Input, reading: Reading): Promise<void> {
  const shape = shapeOf(input, reading)
  reading.decimal ??= decimalShownBy(shape.head.slice(shape.layout.top))
  const isInPlace = reading.mayHurry && statSync(input.path).size > LARGE_BYTES && isClean(input, shape)
  await (isInPlace ? readInPlace : readCarefully)(input, shape, reading)
}
