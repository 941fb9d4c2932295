import type { Row } from "../../core/column.ts"
import type { Column, Context, Dialect } from "../port.ts"
import { inDuckDb, type Table, textsOf } from "../table.ts"
import { type BucketDigest, bucketOf, digestsSql, type Hashed, hashingOf, suspectsSql } from "./buckets.ts"
import { duckDbSide } from "./duckdb-side.ts"

export interface LaidColumn {
  readonly name: string
  /** Set where the other side holds it in another type. */
  readonly isHashedAsText: boolean
  /** Set where both sides hold numbers, so that the zeros at the end of such a text mean nothing. */
  readonly isNumber?: boolean
}

/** What both sides agree on, so that their digests can be compared. */
export interface Layout {
  readonly hashesIn: Dialect["name"]
  readonly keys: readonly LaidColumn[]
  readonly values: readonly LaidColumn[]
  /** The keys are whole rows, so they may be blank, and may repeat. */
  readonly isWholeRow: boolean
  /** Whether this side looks for repeated keys. One side is enough: equal buckets have the same ones. */
  readonly findsRepeats: boolean
}

/** One side of a comparison: first a digest of each bucket of keys, then the rows of those that differ. */
export interface Side {
  digests(): Promise<BucketDigest[]>
  /** The keys and then the values, as text. Of every bucket when none are named. */
  rows(buckets?: readonly number[]): AsyncIterable<readonly Row[]>
  /** The same as a query, where the rows are in this session's DuckDB and need not move. */
  sql?(buckets?: readonly number[]): Promise<string>
}

function serverSide(hashed: Hashed, findsRepeats: boolean, signal: AbortSignal): Side {
  const { engine } = hashed.table
  return {
    digests: async () =>
      (await engine.all(digestsSql(hashed, findsRepeats), signal)).map(([bucket, rows, digest, repeats]) => [
        Number(bucket),
        Number(rows),
        String(digest),
        Number(repeats),
      ]),
    rows: (buckets) => engine.stream(suspectsSql(hashed, buckets), signal),
  }
}

/**
 * SQLite packs each row into one JSON text, and DuckDB unpacks it as it reads.
 * Cells that pass through JavaScript one by one would take most of the time.
 */
async function packedInDuckDb(
  table: Table,
  context: Context,
  onRows?: (count: number) => void,
): Promise<Table> {
  const row: Column = { name: "row", type: "text", native: "VARCHAR", sql: `json_array(${textsOf(table)})` }
  const packed = await inDuckDb(table, context, [row], onRows)
  return {
    ...packed,
    from: `(SELECT from_json(${textsOf(packed)}, '["VARCHAR"]') AS cells FROM ${packed.from})`,
    columns: table.columns.map((column, index) => ({
      ...column,
      sql: `cells[${index + 1}]`,
      native: "VARCHAR",
    })),
  }
}

async function whereHashed(
  table: Table,
  { hashesIn }: Layout,
  context: Context,
  onRows?: (count: number) => void,
): Promise<Table> {
  const { name } = table.engine.dialect
  if (name === hashesIn) return table
  return name === "sqlite"
    ? packedInDuckDb(table, context, onRows)
    : inDuckDb(table, context, table.columns, onRows)
}

/** A decimal's 0.10 is a double's 0.1. If they were hashed as written, every bucket would differ. */
function withoutLastZeros(text: string): string {
  const number = String.raw`^(0|-?[1-9]\d*|-0)(?:(\.\d*[1-9])0+|\.0+)$`
  return String.raw`CASE WHEN ${text} LIKE '%.%0' THEN regexp_replace(${text}, '${number}', '\1\2') ELSE ${text} END`
}

function hashInput(column: Column, laid: LaidColumn | undefined, dialect: Dialect): Column {
  if (!laid?.isHashedAsText) return column
  const text = dialect.text(column)
  const sql = laid.isNumber && dialect.name === "duckdb" ? withoutLastZeros(text) : text
  return { ...column, type: "text", native: "VARCHAR", sql }
}

export async function sideOf(
  home: Table,
  columnNamed: (name: string) => Column,
  layout: Layout,
  context: Context,
  onRows?: (count: number) => void,
): Promise<Side> {
  const laid = [...layout.keys, ...layout.values]
  const columns = laid.map(({ name }) => columnNamed(name))
  const table = await whereHashed({ ...home, columns }, layout, context, onRows)
  const { engine } = table
  const { hash } = hashingOf(table)

  const inputs = table.columns.map((column, index) => hashInput(column, laid[index], engine.dialect))
  const keyInputs = inputs.slice(0, layout.keys.length)
  const keys = layout.isWholeRow ? [] : table.columns.slice(0, layout.keys.length)
  const bucket = bucketOf(table, keyInputs, keys)
  const hashed: Hashed = { table, bucket, keyHash: hash(keyInputs), rowHash: hash(inputs), keys }
  return engine.dialect.name === "duckdb"
    ? duckDbSide(hashed, layout.findsRepeats, context)
    : serverSide(hashed, layout.findsRepeats, context.signal)
}
