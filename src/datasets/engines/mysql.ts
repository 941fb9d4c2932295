import mysql, { type Connection, type FieldPacket } from "mysql2"
import type { Cell, Row } from "../../core/column.ts"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { SECOND } from "../../core/time.ts"
import type { Column, Dialect, Engine } from "../port.ts"
import { collect } from "../sql.ts"
import { poolOf } from "./pool.ts"

const BATCH_ROWS = 5000
const CONNECT_TIMEOUT = 10 * SECOND

const SETTINGS = [
  // Sorting and grouping look at only the first max_sort_length bytes of a long text.
  "SET time_zone = '+00:00', max_sort_length = 65536",
  "SET SESSION TRANSACTION READ ONLY",
]

/** Text is handled as bytes, because collations take "a" for "A", and "a" for "a ". */
function bytesOf(value: string): string {
  return `CAST(CONVERT(${value} USING utf8mb4) AS BINARY)`
}

function spelled({ sql, type, native }: Column): string {
  if (type === "bytes") return `LOWER(HEX(${sql}))`
  if (type === "boolean") return `CASE ${sql} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE ${sql} + 0 END`
  if (native === "bit") return `${sql} + 0`
  if (type !== "time" || native === "date") return sql
  const trimmed = `TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM DATE_FORMAT(${sql}, '%Y-%m-%d %H:%i:%s.%f')))`
  return native === "timestamp" ? `CONCAT(${trimmed}, '+00')` : trimmed
}

const text = (column: Column): string => bytesOf(spelled(column))

const dialect: Dialect = {
  name: "mysql",
  identifier: (name) => `\`${name.replaceAll("`", "``")}\``,
  // In hex, because what a backslash means within quotes depends on the server's sql_mode.
  literal: (value) => `X'${Buffer.from(value).toString("hex")}'`,
  text,
  lower: (value) => bytesOf(`LOWER(CONVERT(${value} USING utf8mb4))`),
  withoutLeadingDigits: (value) => `REGEXP_REPLACE(CONVERT(${value} USING utf8mb4), '^[.0-9]+', '')`,
  hashing: {
    hash: (columns) =>
      `CAST(CONV(LEFT(MD5(CONCAT_WS(',', ${columns.map((column) => `QUOTE(${text(column)})`)})), 15), 16, 10) AS UNSIGNED)`,
    sum: (hash) => `SUM(${hash})`,
    shelf: (texts) => `LEFT(MD5(CONCAT_WS('|', ${texts})), 3)`,
  },
}

export interface Mysql extends Engine {
  /** The columns of a query, which is not run. */
  fieldsOf(from: string, signal: AbortSignal): Promise<readonly FieldPacket[]>
  close(): void
}

function explain(error: unknown): StopgapError {
  return new StopgapError(`MySQL: ${messageOf(error)}.`, undefined, { cause: error })
}

/** The driver's own `destroy` never fails the query that is under way. Losing the socket does. */
function drop(connection: Connection): void {
  ;(connection as Connection & { stream: { destroy(error: Error): void } }).stream.destroy(
    new Error("dropped"),
  )
}

async function connect(uri: string, signal: AbortSignal): Promise<Connection> {
  try {
    const connection = mysql.createConnection({
      uri,
      connectTimeout: CONNECT_TIMEOUT,
      rowsAsArray: true,
      typeCast: false,
      flags: ["-LOCAL_FILES"],
    })
    connection.on("error", () => {}) // The query that is under way, or the next one, fails with the cause.
    const abort = (): void => drop(connection)
    signal.addEventListener("abort", abort)
    try {
      for (const setting of SETTINGS) await connection.promise().query(setting)
    } catch (error) {
      abort()
      throw error
    } finally {
      signal.removeEventListener("abort", abort)
    }
    return connection
  } catch (error) {
    throw new StopgapError(
      `Cannot connect to MySQL: ${messageOf(error)}.`,
      "Check the connection string, and that the server is up.",
    )
  }
}

export function openMysql(uri: string): Mysql {
  const pool = poolOf<Connection>({
    connect: (signal) => connect(uri, signal),
    drop,
    end: (connection) => connection.end(() => {}),
  })

  async function* stream(sql: string, signal: AbortSignal): AsyncIterable<readonly Row[]> {
    const [connection, release] = await pool.take(signal)
    const rows = connection.query(sql).stream({ highWaterMark: BATCH_ROWS })
    // A lost connection is told to the connection, not to its stream.
    const fail = (error: Error): unknown => rows.destroy(error)
    connection.once("error", fail)
    let isSpoiled = true
    try {
      let batch: Row[] = []
      for await (const row of rows as AsyncIterable<(Buffer | null)[]>) {
        if (batch.push(row.map((bytes): Cell => bytes?.toString() ?? null)) < BATCH_ROWS) continue
        yield batch
        batch = []
      }
      isSpoiled = false
      yield batch
    } catch (error) {
      throw explain(error)
    } finally {
      connection.off("error", fail)
      release(isSpoiled)
    }
  }

  return {
    dialect,
    stream,
    close: pool.close,
    all: (sql, signal) => collect(stream(sql, signal)),
    fieldsOf: (from, signal) =>
      pool.use(signal, (connection) =>
        connection
          .promise()
          .query(`SELECT * FROM ${from} AS source LIMIT 0`)
          .then(
            ([, fields]) => fields,
            (error) => Promise.reject(explain(error)),
          ),
      ),
  }
}
