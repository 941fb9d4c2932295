import type { Cell, Row } from "../../core/column.ts"
import type { Both } from "../../core/pairing.ts"
import type { DuckDb } from "../engines/duckdb.ts"

/** The suspect rows of both sides, as two DuckDB tables of text. */
export interface Meeting {
  readonly tables: Both<string>
  /** The columns that rows are matched on. */
  readonly matched: readonly string[]
  /** The key's columns as written: the same as `matched`, unless those were respelled. */
  readonly keys: readonly string[]
  readonly values: readonly string[]
  readonly isWholeRow: boolean
}

/** A key that is not on each side exactly once, or whose values are not spelled alike. */
export type Mismatch = readonly [
  key: Row,
  inSource: number,
  inCopy: number,
  /** Two cells for each value column, both null where they are the same. */
  ...cells: Cell[],
]

function sameIn(columns: readonly string[]): string {
  return columns.map((name) => `a.${name} = b.${name}`).join(" AND ")
}

/** The query for all mismatches, with columns `key`, `in_source`, `in_copy`, and `source_X` and `copy_X` for each value X. */
function mismatchesSql({ tables: [a, b], matched, keys, values, isWholeRow }: Meeting): string {
  const isKeyed = isWholeRow ? "true" : matched.map((name) => `coalesce(${name}, '') <> ''`).join(" AND ")
  const [written, respelled] =
    keys === matched ? [`[${keys}]`, ""] : ["arg_min(written, side)", `, [${keys}] AS written`]
  const uneven = `SELECT ${matched}, ${written} AS key, count(*) - sum(side)::BIGINT AS in_source, sum(side)::BIGINT AS in_copy
    FROM (SELECT ${matched}, 0 AS side ${respelled} FROM ${a} UNION ALL SELECT ${matched}, 1 ${respelled} FROM ${b})
    GROUP BY ${matched} HAVING in_source <> in_copy ${isWholeRow ? "" : `OR in_source > 1 OR NOT (${isKeyed})`}`
  if (values.length === 0) return `SELECT key, in_source, in_copy FROM (${uneven})`

  const differs = (name: string): string => `a.${name} IS DISTINCT FROM b.${name}`
  const cells = values.map(
    (name) =>
      `if(${differs(name)}, a.${name}, NULL) AS source_${name}, if(${differs(name)}, b.${name}, NULL) AS copy_${name}`,
  )
  const even = (table: string): string => `(FROM ${table} a ANTI JOIN uneven b ON ${sameIn(matched)})`
  return `WITH uneven AS MATERIALIZED (${uneven})
    SELECT key, in_source, in_copy FROM uneven UNION ALL BY NAME
    SELECT [${keys.map((name) => `a.${name}`)}] AS key, 1 AS in_source, 1 AS in_copy, ${cells}
    FROM ${even(a)} a JOIN ${even(b)} b ON ${sameIn(matched)} WHERE ${values.map(differs).join(" OR ")}`
}

export interface Mismatches {
  readonly count: number
  /** Some of each side's values of a column, where they are not spelled alike. None if they always are. */
  valuesOf(column: string): Promise<Both<Row[]>>
  /** In the order of their keys. */
  all(): AsyncIterable<readonly Mismatch[]>
}

const VALUES_SHOWN = 2000

export async function findMismatches(
  duckdb: DuckDb,
  meeting: Meeting,
  signal: AbortSignal,
): Promise<Mismatches> {
  const table = duckdb.newName()
  const [[count] = []] = await duckdb.all(`CREATE TABLE ${table} AS ${mismatchesSql(meeting)}`, signal)
  for (const used of meeting.tables) await duckdb.all(`DROP TABLE ${used}`, signal)
  const cells = meeting.values.flatMap((name) => [`source_${name}`, `copy_${name}`])
  return {
    count: Number(count),
    async valuesOf(name) {
      const rows = await duckdb.all(
        `SELECT source_${name}, copy_${name} FROM ${table} WHERE coalesce(source_${name}, copy_${name}) IS NOT NULL
          ORDER BY key LIMIT ${VALUES_SHOWN}`,
        signal,
      )
      return [rows.map((row) => row.slice(0, 1)), rows.map((row) => row.slice(1))]
    },
    async *all() {
      // One JSON text a row crosses into JavaScript several times faster than its cells would.
      const sql = `SELECT json_array(${["key", "in_source", "in_copy", ...cells]})::VARCHAR FROM ${table}
        ORDER BY TRY_CAST(key[1] AS DOUBLE), key`
      for await (const batch of duckdb.stream(sql, signal))
        yield batch.map(([json]) => JSON.parse(String(json)))
      await duckdb.all(`DROP TABLE ${table}`, signal)
    },
  }
}
