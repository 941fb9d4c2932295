import type { Row } from "../../core/column.ts"
import type { Context } from "../port.ts"
import { select, type Table, textsOf } from "../table.ts"
import { type BucketDigest, digestsSql, type Hashed, isInteger, rowsIn, suspectsSql } from "./buckets.ts"
import type { Side } from "./side.ts"

/** A bitmap this wide takes 32 MiB for each thread. */
const WIDEST_BITMAP = 2 ** 28
/** Beyond this, a file is parsed again whole. */
const MOST_EXCERPTED_ROWS = 1_000_000

/** Most keys count up from somewhere. A bitmap shows that those are all different, at a tenth of the cost of DISTINCT. */
async function areSurelyDistinct(table: Table, integer: string, signal: AbortSignal): Promise<boolean> {
  const ask = async (...values: string[]): Promise<Row> =>
    (await table.engine.all(select(table, values), signal))[0] ?? []
  const key = `TRY_CAST(${integer} AS BIGINT)`
  const [least, most, count] = await ask(`min(${key})`, `max(${key})`, "count(*)")
  if (!least || !most || BigInt(most) - BigInt(least) >= WIDEST_BITMAP) return false
  const [distinct] = await ask(`bit_count(bitstring_agg(${key}, ${least}::BIGINT, ${most}::BIGINT))`)
  return distinct === count
}

/** A column of true integers is stored by itself, as in Parquet, and so can be looked at without the rest. */
async function hasDistinctIntegers({ table, keys }: Hashed, signal: AbortSignal): Promise<boolean> {
  const integer = keys.findLast(isInteger)
  return integer !== undefined && areSurelyDistinct(table, integer.sql, signal)
}

/** Equal keys get equal numbers. Where different ones do too, their bucket is only looked at more closely. */
function numberOf({ table, keys, keyHash }: Hashed): string {
  const scattered = `(${keyHash} >> 1)::BIGINT`
  const [key] = keys
  if (!key || keys.length > 1) return scattered
  if (key.type === "number") return `coalesce(TRY_CAST(${key.sql} AS BIGINT), ${scattered})`
  // A cast that fails is slow, so it is not tried on a text that sorts after the digits.
  const [text] = textsOf(table, keys)
  return `coalesce(CASE WHEN ${text} < ':' THEN TRY_CAST(${text} AS BIGINT) END, ${scattered})`
}

/** Parsing a file is what costs. Where more than digests is needed, what one scan learned of each row is kept. */
export async function duckDbSide(hashed: Hashed, findsRepeats: boolean, context: Context): Promise<Side> {
  const { table } = hashed
  const { signal } = context
  const duckdb = await context.duckdb()
  const kept: Table = { ...table, from: duckdb.newName(), tests: [] }
  // In so small a type, a bucket is its own place in an array, and needs no hash table.
  const bucket = `(${hashed.bucket})::USMALLINT`
  let taken: BucketDigest[] | undefined

  /** One JSON text crosses into JavaScript several times faster than its numbers would. */
  const listOf = async <Item>(item: string, sql: string): Promise<Item[]> => {
    const [[json] = []] = await duckdb.all(`SELECT to_json(list(${item})) FROM (${sql})`, signal)
    return JSON.parse(json ?? "[]")
  }
  const digestsOf = (rows: Hashed, mayRepeat: boolean): Promise<BucketDigest[]> =>
    listOf("[*COLUMNS(*)]::BIGINT[]", digestsSql(rows, mayRepeat))

  const digestsOfKept = async (mayRepeat: boolean): Promise<BucketDigest[]> => {
    const key = mayRepeat ? [`${numberOf(hashed)} AS key`] : []
    const learned = select(table, [`${bucket} AS bucket`, `${hashed.rowHash} AS row`, ...key])
    await duckdb.all(`CREATE TABLE ${kept.from} AS ${learned}`, signal)
    const digests = await digestsOf(
      { ...hashed, table: kept, bucket: "bucket", keyHash: "key", rowHash: "row" },
      mayRepeat && !(await areSurelyDistinct(kept, "key", signal)),
    )
    if (!table.lines) await duckdb.all(`DROP TABLE ${kept.from}`, signal)
    return digests
  }

  /** The kept rows are in the order of the file, so their ids tell which lines to read again. */
  const excerptFor = async (buckets: readonly number[]): Promise<string | undefined> => {
    if (!table.lines || !taken) return undefined
    const suspects = new Set(buckets)
    if (rowsIn(taken.filter(([name]) => suspects.has(name))) > MOST_EXCERPTED_ROWS) return undefined
    const positions = await listOf<number>(
      "id",
      select(kept, ["rowid AS id"], `WHERE bucket IN (${buckets})`),
    )
    const { excerptOf } = await import("./excerpt.ts")
    return excerptOf(
      table.lines,
      positions.sort((a, b) => a - b),
      rowsIn(taken),
      context,
    )
  }

  const sql = async (buckets?: readonly number[]): Promise<string> => {
    const from = (buckets && (await excerptFor(buckets))) ?? table.from
    return suspectsSql({ ...hashed, table: { ...table, from } }, buckets)
  }

  return {
    sql,
    async digests() {
      const mayRepeat = findsRepeats && !(await hasDistinctIntegers(hashed, signal))
      taken = await (mayRepeat || table.lines
        ? digestsOfKept(mayRepeat)
        : digestsOf({ ...hashed, bucket }, false))
      return taken
    },
    async *rows(buckets) {
      yield* duckdb.stream(await sql(buckets), signal)
    },
  }
}
