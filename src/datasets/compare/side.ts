import type { Row } from "../../core/column.ts"
import type { Column, Context, Dialect } from "../port.ts"
import { inDuckDb, narrowed, select, type Table, textsOf } from "../table.ts"
import { anyOf, isBlank } from "../where.ts"
import { type BucketDigest, digestsInOneScan, digestsOf, type Hashed, hashingOf } from "./buckets.ts"

/** With this many, 100 differences among ten million rows bring back 0.3% of them. */
export const BUCKETS: number = 2 ** 15
/** Holds the rows that have no key. */
export const KEYLESS_BUCKET: number = BUCKETS + 1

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
  const keyHash = hash(inputs.slice(0, layout.keys.length))
  const keys = layout.isWholeRow ? [] : table.columns.slice(0, layout.keys.length)
  const isKeyless = anyOf(keys.map((column) => isBlank(engine.dialect, column)))
  const bucket = `CASE WHEN ${isKeyless} THEN ${KEYLESS_BUCKET} ELSE ${keyHash} & ${BUCKETS - 1} END`
  const hashed: Hashed = { table, bucket, keyHash, rowHash: hash(inputs), keys }
  const isInDuckDb = engine.dialect.name === "duckdb"

  const sql = (buckets?: readonly number[]): string =>
    select(buckets ? narrowed(table, `${bucket} IN (${buckets})`) : table, textsOf(table))

  return {
    digests: () =>
      isInDuckDb && layout.findsRepeats
        ? digestsInOneScan(hashed, context)
        : digestsOf(hashed, layout.findsRepeats, context.signal),
    rows: (buckets) => engine.stream(sql(buckets), context.signal),
    sql: isInDuckDb ? sql : undefined,
  }
}
