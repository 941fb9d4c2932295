import type { DuckDb } from "../engines/duckdb.ts"
import { selectInFewGroups } from "../groups.ts"
import type { Column, Context, Hashing } from "../port.ts"
import { select, type Table, textsOf } from "../table.ts"
import { anyOf, isBlank } from "../where.ts"

/** With this many, 100 differences among ten million rows bring back 0.4% of them. */
export const BUCKETS: number = 2 ** 15
/** Holds the rows that have no key. */
export const KEYLESS_BUCKET: number = BUCKETS + 1

/** A bucket, its number of rows, the sum of their hashes, and how many of them repeat a key. */
export type BucketDigest = readonly [bucket: number, rows: number, digest: string | number, repeats: number]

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

export function isInteger({ type, native }: Column): boolean {
  return type === "number" && /int|long|short|tiny/i.test(native)
}

/** What a key has in common with the next few: a number without its low bits, or a text without its end. */
function neighbourhoodOf(table: Table, key: Column): Column {
  if (isInteger(key)) return { ...key, sql: `(${key.sql} >> 6)` }
  if (!/char|text|string/i.test(key.native)) return key
  const [text] = textsOf(table, [key])
  return { ...key, sql: `substr(${text}, 1, abs(length(${text}) - 2))` }
}

/**
 * Neighbouring keys share a bucket, because rows go astray in runs: a night's import, or all since Tuesday.
 * Scattered one by one, such a run would spoil every bucket.
 */
export function bucketOf(table: Table, hashed: readonly Column[], needed: readonly Column[]): string {
  const coarse = hashed.map((key) => (key === hashed.at(-1) ? neighbourhoodOf(table, key) : key))
  const isKeyless = anyOf(needed.map((key) => isBlank(table.engine.dialect, key)))
  return `CASE WHEN ${isKeyless} THEN ${KEYLESS_BUCKET} ELSE ${hashingOf(table).hash(coarse)} & ${BUCKETS - 1} END`
}

function digestsSql({ table, bucket, keyHash, rowHash }: Hashed, findsRepeats: boolean): string {
  const repeats = findsRepeats ? `count(*) - count(DISTINCT ${keyHash})` : "0"
  return selectInFewGroups(table, bucket, ["count(*)", hashingOf(table).sum(rowHash), repeats])
}

export async function digestsOnServer(
  hashed: Hashed,
  findsRepeats: boolean,
  signal: AbortSignal,
): Promise<BucketDigest[]> {
  const rows = await hashed.table.engine.all(digestsSql(hashed, findsRepeats), signal)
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

/** Equal keys get equal numbers. Where different ones do too, their bucket is only looked at more closely. */
function numberOf({ table, keys, keyHash }: Hashed): string {
  const scattered = `(${keyHash} >> 1)::BIGINT`
  const [key] = keys
  if (!key || keys.length > 1) return scattered
  return `coalesce(TRY_CAST(${key.type === "number" ? key.sql : textsOf(table, keys)} AS BIGINT), ${scattered})`
}

export async function digestsInDuckDb(
  hashed: Hashed,
  findsRepeats: boolean,
  context: Context,
): Promise<BucketDigest[]> {
  const { table, rowHash } = hashed
  const { signal } = context
  const duckdb = await context.duckdb()
  // In so small a type, a bucket is its own place in an array, and needs no hash table.
  const bucket = `(${hashed.bucket})::USMALLINT`
  const digestsOf = async (rows: Hashed, mayRepeat: boolean): Promise<BucketDigest[]> => {
    const sql = `SELECT json_group_array([*COLUMNS(*)]) FROM (${digestsSql(rows, mayRepeat)})`
    return JSON.parse((await duckdb.all(sql, signal))[0]?.[0] ?? "[]")
  }
  if (!findsRepeats) return digestsOf({ ...hashed, bucket }, false)

  // Parsing a file is what costs, so its hashes are kept while its keys are looked at.
  const from = duckdb.newName()
  const kept = [`${bucket} AS bucket`, `${numberOf(hashed)} AS key`, `${rowHash} AS row`]
  await duckdb.all(`CREATE TABLE ${from} AS ${select(table, kept)}`, signal)
  const digests = await digestsOf(
    { ...hashed, table: { ...table, from, tests: [] }, bucket: "bucket", keyHash: "key", rowHash: "row" },
    !(await areSurelyDistinct(duckdb, from, signal)),
  )
  await duckdb.all(`DROP TABLE ${from}`, signal)
  return digests
}
