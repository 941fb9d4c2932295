import { selectInFewGroups } from "../groups.ts"
import type { Column, Hashing } from "../port.ts"
import { narrowed, select, type Table, textsOf } from "../table.ts"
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

export function digestsSql({ table, bucket, keyHash, rowHash }: Hashed, findsRepeats: boolean): string {
  const repeats = findsRepeats ? `count(*) - count(DISTINCT ${keyHash})` : "0"
  return selectInFewGroups(table, bucket, ["count(*)", hashingOf(table).sum(rowHash), repeats])
}

/** The columns as text. Of every bucket when none are named. */
export function suspectsSql({ table, bucket }: Hashed, buckets?: readonly number[]): string {
  return select(buckets ? narrowed(table, `${bucket} IN (${buckets})`) : table, textsOf(table))
}

export function rowsIn(digests: readonly BucketDigest[]): number {
  return digests.reduce((total, [, rows]) => total + rows, 0)
}
