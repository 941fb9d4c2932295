import type { Row } from "../../core/column.ts"
import type { Column, Context, Dialect } from "../port.ts"
import { inDuckDb, narrowed, select, type Table, textsOf } from "../table.ts"
import {
  type BucketDigest,
  bucketOf,
  digestsInDuckDb,
  digestsOnServer,
  type Hashed,
  hashingOf,
} from "./buckets.ts"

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
  sql?(buckets?: readonly number[]): string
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
  const isAtHome = home.engine.dialect.name === layout.hashesIn
  const table = isAtHome ? { ...home, columns } : await inDuckDb(home, context, columns, onRows)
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
  const isInDuckDb = engine.dialect.name === "duckdb"

  const sql = (buckets?: readonly number[]): string =>
    select(buckets ? narrowed(table, `${bucket} IN (${buckets})`) : table, textsOf(table))

  return {
    digests: () =>
      isInDuckDb
        ? digestsInDuckDb(hashed, layout.findsRepeats, context)
        : digestsOnServer(hashed, layout.findsRepeats, context.signal),
    rows: (buckets) => engine.stream(sql(buckets), context.signal),
    sql: isInDuckDb ? sql : undefined,
  }
}
