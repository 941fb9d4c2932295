import { findColumn, needColumn } from "../core/column.ts"
import type { Where } from "../core/plan/dataset.ts"
import type { Column, Context, Relation } from "./port.ts"
import { testsOf } from "./where.ts"

/** A relation, narrowed to the rows that count. */
export interface Table extends Relation {
  /** The dataset's name, for messages. */
  readonly name: string
  readonly tests: readonly string[]
  readonly isSchemaless?: boolean
}

export function select(table: Table, values: readonly string[], rest = ""): string {
  const where = table.tests.length ? `WHERE ${table.tests.join(" AND ")}` : ""
  return `SELECT ${values.join(", ")} FROM ${table.from} AS source ${where} ${rest}`
}

export function narrowed(table: Table, ...tests: readonly string[]): Table {
  return { ...table, tests: [...table.tests, ...tests] }
}

export function columnOf(table: Table, name: string): Column {
  return needColumn(table.columns, name, table.name)
}

export function textsOf(table: Table, columns: readonly Column[] = table.columns): string[] {
  return columns.map((column) => table.engine.dialect.text(column))
}

/** Stands for a property that no record has. */
export function absentColumn(name: string): Column {
  return { name, type: "untyped", sql: "CAST(NULL AS VARCHAR)", native: "VARCHAR" }
}

export function filtered(table: Table, where: Where): Table {
  const tests = Object.entries(where).flatMap(([name, condition]) => {
    const isAbsent = table.isSchemaless && !findColumn(table.columns, name)
    return testsOf(table.engine.dialect, isAbsent ? absentColumn(name) : columnOf(table, name), condition)
  })
  return narrowed(table, ...tests)
}

/** The same rows in the session's DuckDB. Those of another engine are copied in as text, and keep their `type`. */
export async function inDuckDb(
  table: Table,
  context: Context,
  columns: readonly Column[] = table.columns,
  onRows?: (count: number) => void,
): Promise<Table> {
  const duckdb = await context.duckdb()
  if (table.engine === duckdb) return { ...table, columns }
  async function* batches(): AsyncIterable<readonly (readonly (string | null)[])[]> {
    for await (const batch of table.engine.stream(select(table, textsOf(table, columns)), context.signal)) {
      onRows?.(batch.length)
      yield batch
    }
  }
  const copy = await duckdb.load({ columns, batches: batches() }, context.signal)
  return { ...copy, name: table.name, tests: [], uniqueKeys: table.uniqueKeys }
}
