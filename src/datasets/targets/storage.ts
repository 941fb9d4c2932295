import type { Snapshot, SnapshotColumn } from "./snapshot.ts"

/**
 * The narrowest way to keep a column that loses nothing. Each target has a type for each.
 * - `integer` and `float` are what the source declares; `whole` numbers only happen to have no fraction yet.
 * - A `decimal` is short enough to pass through floating point, and a `long` one is not.
 */
export type Storage =
  | "text"
  | "integer"
  | "whole"
  | "decimal"
  | "long"
  | "float"
  | "boolean"
  | "date"
  | "timestamp"
  | "timestamptz"
  | "json"
  | "bytes"

const DECLARED_FLOAT = /^(float|double|real)/i
const DECLARED_INTEGER = /int|long|short|tiny/i
const TIME = String.raw`\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,6})?`

const spelled =
  (pattern: string, type = "VARCHAR") =>
  (cell: string): string =>
    `regexp_full_match(${cell}, '${pattern}') AND TRY_CAST(${cell} AS ${type}) IS NOT NULL`
const isWhole = spelled(String.raw`0|-?[1-9]\d*`, "BIGINT")
const isPlain = spelled(String.raw`-?(0|[1-9]\d{0,19})(\.\d{1,18})?`)
const isShort = (cell: string): string => `${isPlain(cell)} AND length(translate(${cell}, '-.', '')) <= 15`

/** The SQL test that every value must pass. */
const FITS: Readonly<Record<Exclude<Storage, "text">, (cell: string) => string>> = {
  integer: isWhole,
  whole: isWhole,
  decimal: isShort,
  long: isPlain,
  float: (cell) => `TRY_CAST(${cell} AS DOUBLE) IS NOT NULL`,
  boolean: spelled("true|false"),
  date: spelled(String.raw`\d{4}-\d\d-\d\d`, "DATE"),
  timestamp: spelled(TIME, "TIMESTAMP"),
  timestamptz: spelled(String.raw`${TIME}(Z|[-+]\d\d(:\d\d)?)`, "TIMESTAMPTZ"),
  json: (cell) => `json_valid(${cell})`,
  bytes: spelled("([0-9a-f]{2})*"),
}

/** A number that nobody declared as floating point is one only if it comes back from there as it went in. */
const survivesAsFloat = (cell: string): string =>
  `(${isShort(cell)} OR regexp_replace(TRY_CAST(${cell} AS DOUBLE)::VARCHAR, '\\.0$', '') = ${cell})`

/** Best first. Text without a type stays text, because the next 7 may be 007. */
function candidatesFor({ type, origin }: SnapshotColumn, isKey: boolean): (keyof typeof FITS)[] {
  if (type === "bytes" || origin === "blob") return ["bytes"]
  if (type === "boolean") return ["boolean"]
  if (type === "json" || type === "list") return ["json"]
  if (type === "time")
    return /^timestamp(tz| with)/i.test(origin)
      ? ["timestamptz"]
      : origin.toLowerCase() === "date"
        ? ["date"]
        : ["timestamp", "timestamptz", "date"]
  if (type !== "number") return []
  if (DECLARED_FLOAT.test(origin)) return ["float"]
  const whole = DECLARED_INTEGER.test(origin) ? "integer" : "whole"
  return isKey && origin === "VARCHAR" ? [whole] : [whole, "decimal", "long", "float"]
}

/** For each column, found in one scan. */
export async function storagesOf(
  snapshot: Snapshot,
  key: readonly string[],
  signal: AbortSignal,
): Promise<Map<SnapshotColumn, Storage>> {
  const choices = snapshot.columns.map((column) => {
    const { sql, name, origin } = column
    const cases = candidatesFor(column, key.includes(name)).map((storage) => {
      const fits = storage === "float" && !DECLARED_FLOAT.test(origin) ? survivesAsFloat : FITS[storage]
      return `WHEN coalesce(bool_and(${sql} IS NULL OR coalesce(${fits(sql)}, false)), true) THEN '${storage}'`
    })
    return cases.length ? `CASE ${cases.join(" ")} ELSE 'text' END` : "'text'"
  })
  const [[, ...chosen] = []] = await snapshot.engine.all(
    `SELECT ${["count(*)", ...choices]} FROM ${snapshot.from}`,
    signal,
  )
  return new Map(snapshot.columns.map((column, index) => [column, chosen[index] as Storage]))
}
