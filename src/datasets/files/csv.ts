import { statSync } from "node:fs"
import { pipeline } from "node:stream"
import { CsvError, parse } from "csv-parse"
import { unguarded } from "../../core/csv.ts"
import { StopgapError } from "../../core/errors.ts"
import { type Collector, ROWS_PER_BREATH } from "./collector.ts"
import { readIfRegular } from "./csv-in-place.ts"
import { parserOptions, type Shape, shapeOf } from "./csv-shape.ts"
import { CutOff, edgeOf, type Input, textOf } from "./input.ts"
import type { Reading } from "./reading.ts"
import { TableBody } from "./table.ts"
import { type Cells, decimalShownBy, endsInPartOfDate } from "./table-layout.ts"

/** Below this, a file is read here, where every line can be accounted for at little cost. */
const LARGE_BYTES = 512 * 1024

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

async function readCarefully(input: Input, shape: Shape, collector: Collector): Promise<void> {
  const body = new TableBody(shape.layout, collector, `${input.label} line`)
  const endsInLineEnd = /[\r\n]/.test(edgeOf(input.path, -1).toString())
  const parser = parse(parserOptions(shape.delimiter, shape.isPadded))
  let [line, count] = [1, 0]
  let last: { row: Cells; above?: Cells; line: number } | undefined
  try {
    for await (const row of pipeline(textOf(input), parser, () => {}) as AsyncIterable<Cells>) {
      const lineEnds = lineEndsIn(row)
      if (++count > shape.layout.top) {
        if (lineEnds && hasRunawayQuote(row, shape))
          body.skip(line, `a stray quote takes in ${lineEnds + 1} lines`)
        else body.add(shape.isGuarded ? row.map(unguarded) : row, line)
        last = { row, above: last?.row, line }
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
  if (last && !endsInLineEnd && (body.isPartial(last.row) || endsInPartOfDate(last.row, last.above)))
    throw new CutOff(input, `in line ${last.line}`)
  body.end()
}

export async function readCsv(input: Input, reading: Reading): Promise<void> {
  const { plan, collector, mayHurry } = reading
  const isLarge = statSync(input.path).size > LARGE_BYTES
  const shape = shapeOf(input, plan)
  reading.decimal ??= decimalShownBy(shape.head.slice(shape.layout.top))
  if (!(mayHurry && isLarge && (await readIfRegular(input, shape, collector))))
    await readCarefully(input, shape, collector)
}
