import type { DuckDb } from "../engines/duckdb.ts"
import type { Column, Context, Hashing } from "../port.ts"
import { select, type Table, textsOf } from "../table.ts"

/** A bucket, its number of rows, the sum of their hashes, and how many of them repeat a key. */
export type BucketDigest = readonly [bucket: number, rows: number, digest: string, repeats: number]

/** A table, with the SQL for each row's bucket and hashes. */
export interface Hashed {
  readonly table: Table
  readonly keys: readonly Column[]
  readonly bucket: string
  readonly keyHash: string
  readonly rowHash: string
}

/** A bitmap this wide takes 32 MiB for each thread. */
const WIDEST_BITMAP = 2 ** 28

export function hashingOf({ engine: { dialect } }: Table): Hashing {
  if (!dialect.hashing) throw new Error(`${dialect.name} cannot hash rows.`)
  return dialect.hashing
}

export async function digestsOf(
  { table, bucket, keyHash, rowHash }: Hashed,
  findsRepeats: boolean,
  signal: AbortSignal,
): Promise<BucketDigest[]> {
  const repeats = findsRepeats ? `count(*) - count(DISTINCT ${keyHash})` : "0"
  const sql = select(table, [bucket, "count(*)", hashingOf(table).sum(rowHash), repeats], "GROUP BY 1")
  const rows = await table.engine.all(sql, signal)
  return rows.map(([name, count, digest, repeated]) => [
    Number(name),
    Number(count),
    String(digest),
    Number(repeated),
  ])
}

/** Most keys count up from somewhere. A bitmap shows that those are all different, at a tenth of the cost of DISTINCT. */
async function areSurelyDistinct(duckdb: DuckDb, table: string, signal: AbortSignal): Promise<boolean> {
  const [[least, most, count] = []] = await duckdb.all(
    `SELECT min(key), max(key), count(key) FROM ${table}`,
    signal,
  )
  if (!least || !most || BigInt(most) - BigInt(least) >= WIDEST_BITMAP) return false
  const [[distinct] = []] = await duckdb.all(
    `SELECT bit_count(bitstring_agg(key, ${least}::BIGINT, ${most}::BIGINT)) FROM ${table}`,
    signal,
  )
  return distinct === count
}

/** The same for a side in DuckDB that looks for repeated keys. Parsing a file is what costs, so its hashes are kept. */
export async function digestsInOneScan(hashed: Hashed, context: Context): Promise<BucketDigest[]> {
  const { table, keys, bucket, keyHash, rowHash } = hashed
  const { signal } = context
  const duckdb = await context.duckdb()
  const from = duckdb.newName()
  const [first] = keys
  const whole = first?.type === "number" ? first.sql : textsOf(table, keys)[0]
  // Equal keys get equal numbers. Where different ones do too, their bucket is only looked at more closely.
  const number = `coalesce(${keys.length === 1 ? `TRY_CAST(${whole} AS BIGINT)` : "NULL"}, (${keyHash} >> 1)::BIGINT)`
  const kept = [`(${bucket})::USMALLINT AS bucket`, `${number} AS key`, `${rowHash} AS row`]
  await duckdb.all(`CREATE TABLE ${from} AS ${select(table, kept)}`, signal)
  const mayRepeat = !(await areSurelyDistinct(duckdb, from, signal))
  const digests = await digestsOf(
    { table: { ...table, from, tests: [] }, keys, bucket: "bucket", keyHash: "key", rowHash: "row" },
    mayRepeat,
    signal,
  )
  await duckdb.all(`DROP TABLE ${from}`, signal)
  return digests
}
