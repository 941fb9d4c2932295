import type { Row } from "../../core/column.ts"
import type { Column, Context, Dialect } from "../port.ts"
import { inDuckDb, type Table, textsOf } from "../table.ts"
import { type BucketDigest, bucketOf, digestsSql, type Hashed, hashingOf, suspectsSql } from "./buckets.ts"
import { duckDbSide } from "./duckdb-side.ts"

export interface LaidColumn {
  readonly name: string
  /** Set where the other side holds it in another type. */
  readonly isHashedAsText: boolean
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

  const asText = (column: Column): Column => ({
    ...column,
    type: "text",
    native: "VARCHAR",
    sql: engine.dialect.text(column),
  })
  const inputs = table.columns.map((column, index) => (laid[index]?.isHashedAsText ? asText(column) : column))
  const keyInputs = inputs.slice(0, layout.keys.length)
  const keys = layout.isWholeRow ? [] : table.columns.slice(0, layout.keys.length)
  const bucket = bucketOf(table, keyInputs, keys)
  const hashed: Hashed = { table, bucket, keyHash: hash(keyInputs), rowHash: hash(inputs), keys }
  return engine.dialect.name === "duckdb"
    ? duckDbSide(hashed, layout.findsRepeats, context)
    : serverSide(hashed, layout.findsRepeats, context.signal)
}
