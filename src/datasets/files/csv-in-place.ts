import { createReadStream, statSync } from "node:fs"
import { open } from "node:fs/promises"
import { FORMULA_START, PLAIN_NUMBER } from "../../core/csv.ts"
import { literal } from "../sql.ts"
import type { Collector } from "./collector.ts"
import { leadingRows, type Shape } from "./csv-shape.ts"
import { edgeOf, type Input, pathForDuckDb, spool } from "./input.ts"
import { distinctNames, leftOut, MOST_FOOTER_ROWS, repeatsIn } from "./table.ts"
import { type Cells, endsInPartOfDate, isBlank, isFooter } from "./table-layout.ts"

interface Footer {
  readonly rows: readonly Cells[]
  readonly bytes: number
}

const APOSTROPHE = 0x27
const TAIL_BYTES = 64 * 1024

function startsRegularly({ delimiter, isPadded, layout, head }: Shape): boolean {
  if (isPadded || delimiter.length > 1 || repeatsIn(layout.names).length > 0) return false
  if (head.slice(0, layout.top).some((row) => row.some((cell) => /[\r\n]/.test(cell)))) return false
  return head.slice(layout.top, -1).every((row) => isBlank(row) || row.length === layout.names.length)
}

/** What follows the last record. Undefined when that record is not whole. */
function footerOf({ path }: Input, { delimiter, layout }: Shape): Footer | undefined {
  const lines = edgeOf(path, -TAIL_BYTES)
    .toString()
    .split(/(?<=\n|\r(?!\n))/)
    .slice(-MOST_FOOTER_ROWS)
  const rows = lines.map((line) => leadingRows(line, delimiter)[0] ?? [])
  // An odd number of quotes ends a value of several lines, or a file that is cut off. DuckDB can tell which.
  const isInQuotes = (index: number): boolean => (lines[index] ?? "").split('"').length % 2 === 0
  const last = rows.findLastIndex(
    (row, index) =>
      isInQuotes(index) || !(isBlank(row) || isFooter(row, layout, isBlank(rows[index - 1] ?? row))),
  )
  if (!isInQuotes(last) && rows[last]?.length !== layout.names.length) return undefined
  if (!/[\r\n]$/.test(lines[last] ?? "") && endsInPartOfDate(rows[last] ?? [], rows[last - 1]))
    return undefined
  return {
    rows: rows.slice(last + 1).filter((row) => !isBlank(row)),
    bytes: Buffer.byteLength(lines.slice(last + 1).join("")),
  }
}

/** Everything is spelled out, because DuckDB's sniffer takes a damaged file for one of another shape. */
function scanOf(path: string, { delimiter, layout }: Shape): string {
  const columns = layout.names.map((_, index) => `c${index}`)
  const isHeader = layout.names.map(
    (name, index) => `c${index} IS NOT DISTINCT FROM nullif(${literal(name)}, '')`,
  )
  return `(FROM read_csv(${pathForDuckDb(path)}, auto_detect = false, header = false, skip = ${layout.top},
      delim = ${literal(delimiter)}, quote = '"', escape = '"', strict_mode = true, compression = 'none',
      hive_partitioning = false, columns = {${columns.map((column) => `${column}: 'VARCHAR'`)}})
    WHERE coalesce(${columns}) IS NOT NULL AND NOT (${columns.length > 1 && isHeader.join(" AND ")}))`
}

/** The same as `unguarded`. */
function unguardedSql(cell: string): string {
  const matches = (pattern: string): string => `regexp_matches(${cell}, ${literal(`^'+${pattern}`)})`
  return `CASE WHEN starts_with(${cell}, '''') THEN if(${matches(FORMULA_START)} AND NOT ${matches(`${PLAIN_NUMBER}$`)},
    substr(${cell}, 2), ${cell}) ELSE ${cell} END`
}

/** One pass over the bytes costs a tenth of asking each cell, in every scan. */
async function mayHoldGuards(path: string, signal: AbortSignal): Promise<boolean> {
  const formula = new RegExp(`^${FORMULA_START}`)
  const file = await open(path)
  try {
    const buffer = Buffer.allocUnsafe(2 ** 22)
    // Each read begins with the last byte of the one before, so that an apostrophe is seen with what follows it.
    for (let position = 0; ; position += buffer.length - 1) {
      signal.throwIfAborted()
      const bytes = buffer.subarray(0, (await file.read(buffer, 0, buffer.length, position)).bytesRead)
      for (let at = bytes.indexOf(APOSTROPHE); at >= 0; at = bytes.indexOf(APOSTROPHE, at + 1)) {
        if (formula.test(bytes.toString("latin1", at + 1, at + 2))) return true
      }
      if (bytes.length < buffer.length) return false
    }
  } finally {
    await file.close()
  }
}

/**
 * Leaves a file to DuckDB, unseen, if both its ends are regular, and says whether it did.
 * Whatever is irregular in between makes the query fail, and the file is then read again with care.
 */
export async function readIfRegular(input: Input, shape: Shape, collector: Collector): Promise<boolean> {
  const footer = startsRegularly(shape) && footerOf(input, shape)
  if (!footer) return false
  let { path } = input
  if (footer.rows.length > 0) {
    const records = createReadStream(path, {
      end: statSync(path).size - footer.bytes - 1,
      highWaterMark: 2 ** 20,
    })
    path = await spool(records, input.label, collector.context)
  }
  for (const row of footer.rows) collector.warn(leftOut(`The end of ${input.label}`, row))
  const names = distinctNames(shape.layout.names)
  const isGuarded = shape.isGuarded && (await mayHoldGuards(path, collector.context.signal))
  await collector.addRelation(
    {
      engine: await collector.context.duckdb(),
      from: scanOf(path, shape),
      lines: { path, top: shape.layout.top, from: (other) => scanOf(other, shape) },
      columns: names.map((name, index) => ({
        name,
        type: "untyped",
        sql: isGuarded ? unguardedSql(`c${index}`) : `c${index}`,
        native: "VARCHAR",
      })),
    },
    names.map((name) => collector.slotInAnyCase(name)),
  )
  return true
}
