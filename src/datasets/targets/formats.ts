import type { Cell, ColumnType } from "../../core/column.ts"
import { csvLine } from "../../core/csv.ts"
import { identifier, literal } from "../sql.ts"
import { rowsOf, type Snapshot, type SnapshotColumn } from "./snapshot.ts"
import { type Storage, storagesOf } from "./storage.ts"

export const WRITTEN_FORMATS = ["csv", "tsv", "json", "jsonl", "parquet"] as const
export type WrittenFormat = (typeof WRITTEN_FORMATS)[number]

export interface Writing {
  readonly format: WrittenFormat
  readonly delimiter?: string
  readonly key: readonly string[]
  readonly signal: AbortSignal
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

/** Numbers keep every digit. An object stays JSON text, because a reader would spread it over new columns. */
function jsonValue(cell: Cell, type: ColumnType): string {
  if (cell === null) return "null"
  if (type === "number" && JSON_NUMBER.test(cell)) return cell
  if (type === "boolean" && (cell === "true" || cell === "false")) return cell
  const isList = (type === "list" || type === "json") && cell.startsWith("[") && isJson(cell)
  return isList ? cell.replace(/[\r\n]+/g, " ") : JSON.stringify(cell)
}

async function* csvText(rows: Snapshot, delimiter: string, signal: AbortSignal): AsyncIterable<string> {
  const { columns } = rows
  if (columns.length)
    yield csvLine(
      columns.map(({ name }) => name),
      delimiter,
    )
  for await (const batch of rowsOf(rows, columns, signal))
    yield batch.map((row) => csvLine(row, delimiter)).join("")
}

async function* jsonText(rows: Snapshot, isDocument: boolean, signal: AbortSignal): AsyncIterable<string> {
  const fields = rows.columns.map(({ name, type }) => ({ label: JSON.stringify(name), type }))
  let isFirst = true
  for await (const batch of rowsOf(rows, rows.columns, signal)) {
    if (batch.length === 0) continue
    const records = batch.map(
      (row) =>
        `{${fields.map(({ label, type }, index) => `${label}:${jsonValue(row[index] ?? null, type)}`)}}`,
    )
    yield isDocument ? `${isFirst ? "[" : ","}\n${records.join(",\n")}` : `${records.join("\n")}\n`
    isFirst = false
  }
  if (isDocument) yield isFirst ? "[]\n" : "\n]\n"
}

/** The rows in any format but Parquet, a piece at a time. */
export function textOfRows(rows: Snapshot, { format, delimiter, signal }: Writing): AsyncIterable<string> {
  if (format === "json" || format === "jsonl") return jsonText(rows, format === "json", signal)
  return csvText(rows, delimiter ?? (format === "tsv" ? "\t" : ","), signal)
}

const PARQUET_TYPES: Readonly<Record<Exclude<Storage, "decimal" | "long" | "bytes">, string>> = {
  text: "VARCHAR",
  integer: "BIGINT",
  whole: "BIGINT",
  float: "DOUBLE",
  boolean: "BOOLEAN",
  date: "DATE",
  timestamp: "TIMESTAMP",
  timestamptz: "TIMESTAMPTZ",
  json: "JSON",
}

async function parquetValue(
  rows: Snapshot,
  { sql, origin, type }: SnapshotColumn,
  storage: Storage,
  signal: AbortSignal,
): Promise<string> {
  if (storage === "bytes") return `unhex(${sql})`
  // What came from Parquet goes back as it was.
  if (rows.hashesIn === "duckdb" && origin !== "VARCHAR")
    return `${sql}${type === "list" || type === "json" ? "::JSON" : ""}::${origin}`
  if (storage !== "decimal" && storage !== "long") return `${sql}::${PARQUET_TYPES[storage]}`
  const [[scale] = []] = await rows.engine.all(
    `SELECT max(length(split_part(${sql}, '.', 2))) FROM ${rows.from}`,
    signal,
  )
  return `${sql}::DECIMAL(38, ${scale})`
}

export async function writeParquet(rows: Snapshot, path: string, { key, signal }: Writing): Promise<void> {
  const values: string[] = []
  for (const [column, storage] of await storagesOf(rows, key, signal)) {
    values.push(`${await parquetValue(rows, column, storage, signal)} AS ${identifier(column.name)}`)
  }
  // Parquet has no file without a column.
  const query = `SELECT ${values.join(", ") || "NULL::VARCHAR AS value"} FROM ${rows.from}`
  await rows.engine.all(`COPY (${query}) TO ${literal(path)} (FORMAT parquet, USE_TMP_FILE false)`, signal)
}
