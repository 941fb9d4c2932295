import { availableParallelism } from "node:os"
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api"
import { type ColumnType, isNested, type Row } from "../../core/column.ts"
import type { Column, Dialect, Engine, HeldRows, Relation } from "../port.ts"
import { cellOf, identifier, standardSql } from "../sql.ts"

/** Reads files, holds rows from anywhere else, and joins the two sides of a comparison. */
export interface DuckDb extends Engine {
  /** For statements that belong together. Temporary tables last only as long as `work`. */
  withConnection<Result>(
    signal: AbortSignal,
    work: (connection: DuckDBConnection) => Promise<Result>,
  ): Promise<Result>
  /** A table name that this session has not used. */
  newName(): string
  /** Asks DuckDB for the columns of what follows FROM. */
  relation(from: string, signal: AbortSignal): Promise<Relation>
  /** Copies rows into a new table. Columns that are not wanted read as NULL. */
  load(rows: HeldRows, signal: AbortSignal, wants?: (column: string) => boolean): Promise<Relation>
  close(): void
}

/** Past this, DuckDB spills to the session's scratch folder. */
const MEMORY_LIMIT = "560MiB"
/** Each thread needs its share of that memory to join or sort, however much may spill. */
const MOST_THREADS = 4

const TYPES: readonly (readonly [RegExp, ColumnType])[] = [
  [/\]$/, "list"],
  [/^(STRUCT|MAP|JSON)/, "json"],
  [/^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|DECIMAL)/, "number"],
  [/^BOOLEAN/, "boolean"],
  [/^(DATE|TIMESTAMP)/, "time"],
  [/^BLOB/, "bytes"],
]

function text({ sql, native, type }: Column): string {
  if (native === "VARCHAR") return sql
  if (type === "bytes") return `lower(hex(${sql}))`
  if (isNested(type)) return `to_json(${sql})::VARCHAR`
  // A whole number that was stored as floating point is still the id 7, not 7.0.
  if (native === "DOUBLE" || native === "FLOAT") return `regexp_replace((${sql})::VARCHAR, '\\.0$', '')`
  return `(${sql})::VARCHAR`
}

/** The items of a `list` column's text. */
function itemsOf(list: string): string {
  return `CASE WHEN starts_with(${list}, '[') AND json_valid(${list})
    THEN json_extract_string(${list}, '$[*]') ELSE [${list}] END`
}

const dialect: Dialect = {
  ...standardSql,
  name: "duckdb",
  text,
  holds: (column, item) => `list_contains(${itemsOf(text(column))}, ${item})`,
  hashing: {
    hash: (columns) =>
      `hash(${columns.map((column) => (isNested(column.type) ? text(column) : column.sql))})`,
    // The last value is only XORed into a hash, so without a second one two rows could swap it unseen.
    // The low 52 bits cross into JavaScript as a plain number.
    sum: (hash) => `(sum(hash(${hash})) & ${2 ** 52 - 1})::DOUBLE`,
    shelf: (texts) => `left(md5(concat_ws('|', ${texts})), 3)`,
  },
}

export async function openDuckDb(spillFolder: string): Promise<DuckDb> {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    memory_limit: MEMORY_LIMIT,
    threads: String(Math.min(availableParallelism(), MOST_THREADS)),
    temp_directory: spillFolder,
  })
  let names = 0

  const connect = async (signal: AbortSignal): Promise<[DuckDBConnection, release: () => void]> => {
    signal.throwIfAborted()
    const connection = await instance.connect()
    const interrupt = (): void => connection.interrupt()
    signal.addEventListener("abort", interrupt)
    const release = (): void => {
      signal.removeEventListener("abort", interrupt)
      connection.closeSync()
    }
    return [connection, release]
  }

  const duckdb: DuckDb = {
    dialect,
    newName: () => `t${++names}`,
    close: () => instance.closeSync(),

    async withConnection(signal, work) {
      const [connection, release] = await connect(signal)
      try {
        return await work(connection)
      } finally {
        release()
      }
    },

    all: (sql, signal) =>
      duckdb.withConnection(signal, async (connection) =>
        (await connection.runAndReadAll(sql)).getRows().map((row) => row.map(cellOf)),
      ),

    // A streamed result that fails half way just ends, as if it were whole. A table is whole or fails, and can spill.
    async *stream(sql, signal) {
      const [connection, release] = await connect(signal)
      try {
        await connection.run(`CREATE TEMP TABLE result AS ${sql}`)
        for await (const rows of (await connection.stream("FROM result")).yieldRows()) {
          yield rows.map((row): Row => row.map(cellOf))
        }
        signal.throwIfAborted()
      } finally {
        release()
      }
    },

    async relation(from, signal) {
      const described = await duckdb.all(`DESCRIBE SELECT * FROM ${from}`, signal)
      const columns = described.map(([name, type]): Column => {
        const native = String(type)
        return {
          name: String(name),
          type: TYPES.find(([pattern]) => pattern.test(native))?.[1] ?? "text",
          sql: identifier(String(name)),
          native,
        }
      })
      return { engine: duckdb, from, columns }
    },

    load: ({ columns, batches }, signal, wants = () => true) =>
      duckdb.withConnection(signal, async (connection) => {
        // Columns are stored by position, because DuckDB takes names that differ in letter case for the same.
        const wanted = columns.flatMap(({ name }, index) => (wants(name) ? [index] : []))
        const stored = wanted.length ? wanted : [columns.length]
        const table = duckdb.newName()
        await connection.run(`CREATE TABLE ${table} (${stored.map((index) => `c${index} VARCHAR`)})`)
        const appender = await connection.createAppender(table)
        for await (const batch of batches) {
          signal.throwIfAborted()
          for (const row of batch) {
            for (const index of stored) {
              const cell = row[index]
              if (cell == null) appender.appendNull()
              else appender.appendVarchar(cell)
            }
            appender.endRow()
          }
        }
        appender.closeSync()
        const sql = (index: number): string => (wanted.includes(index) ? `c${index}` : "NULL::VARCHAR")
        return {
          engine: duckdb,
          from: table,
          columns: columns.map((column, index) => ({ ...column, sql: sql(index), native: "VARCHAR" })),
        }
      }),
  }
  await duckdb.all("SET GLOBAL TimeZone = 'UTC'", new AbortController().signal)
  return duckdb
}
