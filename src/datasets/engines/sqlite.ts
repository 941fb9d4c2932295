import { setImmediate } from "node:timers/promises"
import type { Row } from "../../core/column.ts"
import type { SqliteDatabase } from "../../host/sqlite.ts"
import type { Column, Dialect, Engine } from "../port.ts"
import { cellOf, collect, standardSql } from "../sql.ts"

const BATCH_ROWS = 2048

/** SQLite prints 7.0, and 17 digits where 16 would do. Other engines print the shortest text that reads back. */
function shortest(real: string): string {
  return `CASE WHEN ${real} = CAST(${real} AS INTEGER) THEN CAST(CAST(${real} AS INTEGER) AS TEXT)
    WHEN length(${real}) > 17 AND CAST(printf('%!.16g', ${real}) AS REAL) = ${real} THEN printf('%!.16g', ${real})
    ELSE CAST(${real} AS TEXT) END`
}

/** Any column may hold a value of any type. Declared types are in lower case, so VARCHAR marks an expression. */
function text({ sql, type, native }: Column): string {
  if (native === "VARCHAR") return sql
  const spelled = `CASE typeof(${sql}) WHEN 'real' THEN ${shortest(sql)}
    WHEN 'blob' THEN lower(hex(${sql})) ELSE CAST(${sql} AS TEXT) END`
  return type === "boolean"
    ? `CASE ${sql} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE ${spelled} END`
    : spelled
}

const dialect: Dialect = { ...standardSql, name: "sqlite", text }

export function sqliteEngine(database: SqliteDatabase, explain: (error: unknown) => Error): Engine {
  async function* stream(sql: string, signal: AbortSignal): AsyncIterable<readonly Row[]> {
    try {
      const width = database.prepare(sql).columns().length
      const names = Array.from({ length: width }, (_, index) => `c${index}`)
      // One JSON text a row is quicker than the driver's cells, and unlike them does not end at a NUL.
      const statement = database.prepare(
        `WITH stopgap_rows (${names}) AS (${sql}) SELECT json_array(${names}) AS cells FROM stopgap_rows`,
      )
      // The driver's iterator does not keep its statement alive, and would go on reading one that was collected.
      const rows = Object.assign(statement.iterate(), { statement })
      let batch: Row[] = []
      for (const { cells } of rows as Iterable<{ cells: string }>) {
        if (batch.push(JSON.parse(cells).map(cellOf)) < BATCH_ROWS) continue
        yield batch
        batch = []
        await setImmediate() // The driver never yields, so a timeout could not fire.
        signal.throwIfAborted()
      }
      yield batch
    } catch (error) {
      throw signal.aborted ? error : explain(error)
    }
  }
  return { dialect, stream, all: (sql, signal) => collect(stream(sql, signal)) }
}
