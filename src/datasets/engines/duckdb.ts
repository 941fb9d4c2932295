import { availableParallelism, totalmem } from "node:os"
import {
  type DuckDBAppender,
  type DuckDBConnection,
  DuckDBInstance,
  type DuckDBMaterializedResult,
} from "@duckdb/node-api"
import { type ColumnType, isNested, type Row } from "../../core/column.ts"
import { messageOf } from "../../core/errors.ts"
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

const MIB = 2 ** 20
/** Past this, DuckDB spills to the session's scratch folder. */
const FIRST_MEMORY_LIMIT = 560 * MIB
/** Each thread needs its share of that memory to join or sort, however much may spill. */
const MOST_THREADS = 4
/** The appender holds this much before it is made to hand it over. */
const MOST_APPENDED = 32 * MIB
const BYTES_PER_CELL = 16
const LOW_BITS = 2 ** 52 - 1

/** Groups that are numbered in 16 bits are kept in an array. */
const SETTINGS = "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL perfect_ht_threshold = 17"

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
    sum: (hash) => `(sum((hash(${hash}) & ${LOW_BITS})::BIGINT) & ${LOW_BITS})::DOUBLE`,
    shelf: (texts) => `left(md5(concat_ws('|', ${texts})), 3)`,
  },
}

/**
 * Any number of rows fits in the first limit, but rows of hundreds of columns or of long texts may not.
 * A statement that fails has changed nothing, so it is run again with twice the memory.
 */
function withEnoughMemory(): (
  connection: DuckDBConnection,
  sql: string,
) => Promise<DuckDBMaterializedResult> {
  const most = 0.75 * Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)
  let limit = FIRST_MEMORY_LIMIT
  return async function run(connection, sql) {
    const tried = limit
    try {
      return await connection.run(sql)
    } catch (error) {
      if (!messageOf(error).includes("Out of Memory") || tried >= most) throw error
      limit = Math.max(limit, Math.floor(Math.min(2 * tried, most + 1)))
      await connection.run(`SET memory_limit = '${limit}B'`)
      return run(connection, sql)
    }
  }
}

async function append(
  appender: DuckDBAppender,
  batches: HeldRows["batches"],
  stored: readonly number[],
  signal: AbortSignal,
): Promise<void> {
  let held = 0
  for await (const batch of batches) {
    signal.throwIfAborted()
    for (const row of batch) {
      for (const index of stored) {
        const cell = row[index]
        if (cell == null) appender.appendNull()
        else appender.appendVarchar(cell)
        held += BYTES_PER_CELL + (cell?.length ?? 0)
      }
      appender.endRow()
      if (held < MOST_APPENDED) continue
      appender.flushSync()
      held = 0
    }
  }
  appender.closeSync()
}

export async function openDuckDb(spillFolder: string): Promise<DuckDb> {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    memory_limit: `${FIRST_MEMORY_LIMIT}B`,
    threads: String(Math.min(availableParallelism(), MOST_THREADS)),
    temp_directory: spillFolder,
  })
  const run = withEnoughMemory()
  let names = 0

  const connect = async (signal: AbortSignal): Promise<[DuckDBConnection, release: () => void]> => {
    const connection = await instance.connect()
    if (signal.aborted) connection.closeSync()
    signal.throwIfAborted()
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
        (await (await run(connection, sql)).getRows()).map((row) => row.map(cellOf)),
      ),

    // A streamed result that fails half way just ends, as if it were whole. A table is whole or fails, and can spill.
    async *stream(sql, signal) {
      const [connection, release] = await connect(signal)
      try {
        await run(connection, `CREATE TEMP TABLE result AS ${sql}`)
        // DuckDB reads ahead until this is full, and counts 16 bytes for a text of any length.
        await connection.run("SET streaming_buffer_size = '64KB'")
        for await (const chunk of await connection.stream("FROM result")) {
          const rows = chunk.getRows().map((row): Row => row.map(cellOf))
          chunk.reset() // The garbage collector does not know how much it holds, and is in no hurry.
          yield rows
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
        await append(await connection.createAppender(table), batches, stored, signal)
        const sql = (index: number): string => (wanted.includes(index) ? `c${index}` : "NULL::VARCHAR")
        return {
          engine: duckdb,
          from: table,
          columns: columns.map((column, index) => ({ ...column, sql: sql(index), native: "VARCHAR" })),
        }
      }),
  }
  await duckdb.all(SETTINGS, new AbortController().signal)
  return duckdb
}
