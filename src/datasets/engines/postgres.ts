import pg from "pg"
import type { Row } from "../../core/column.ts"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { own } from "../../core/names.ts"
import { SECOND } from "../../core/time.ts"
import { withLibpqTls } from "../../host/postgres-tls.ts"
import type { Column, Dialect, Engine } from "../port.ts"
import { standardSql } from "../sql.ts"
import { type Pool, poolOf } from "./pool.ts"

const BATCH_ROWS = 5000
const CONNECT_TIMEOUT = 10 * SECOND

/** Set for each transaction, so that nothing is left behind on a connection that a pooler hands on. */
const SETTINGS = `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO';
  SET LOCAL extra_float_digits = 3; SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off;
  SET LOCAL cursor_tuple_fraction = 1; SET LOCAL work_mem = '32MB'`

type Hash = (value: string, seed: number) => string

const by =
  (name: string): Hash =>
  (value, seed) =>
    `${name}(${value}, ${seed})`
const inArray: Hash = (value, seed) => `hash_array_extended(ARRAY[${value}], ${seed})`

/** Types whose own hash tells different values apart. Others, such as citext and interval, are hashed as text. */
const HASHES: Readonly<Record<string, Hash>> = {
  int2: by("hashint2extended"),
  int4: by("hashint4extended"),
  // It folds its two halves together, so that 1 and 2^32 would be alike.
  int8: (value, seed) => `hashint8extended(${value}, (${value} >> 32) + ${seed})`,
  // It ignores the sign.
  numeric: (value, seed) => `hash_numeric_extended(${value}, ${seed} + (${value} < 0)::int)`,
  float4: by("hashfloat4extended"),
  float8: by("hashfloat8extended"),
  bool: (value, seed) => `hashint4extended(${value}::int, ${seed})`,
  timestamp: by("timestamp_hash_extended"),
  uuid: by("uuid_hash_extended"),
  timestamptz: inArray,
  date: inArray,
}

function text({ sql, native, type }: Column): string {
  if (type === "bytes") return `encode(${sql}, 'hex')`
  if (type === "list") return `to_json(${sql})::text`
  return `${sql}::${native === "money" ? "numeric::" : ""}text COLLATE "C"`
}

/** Quicker than the hash of a record. Each column has its own seed, so that values cannot trade places. */
function hash(columns: readonly Column[]): string {
  const hashes = columns.map((column, index) => {
    const seed = (index + 1) * 2 ** 36
    const hashed =
      own(HASHES, column.native)?.(column.sql, seed) ?? `hashtextextended(${text(column)}, ${seed})`
    return `coalesce(${hashed}, ${seed + 1})`
  })
  return `(${hashes.join(" # ")})`
}

const dialect: Dialect = {
  ...standardSql,
  name: "postgres",
  text,
  lower: (value) => `lower((${value}) COLLATE "default")`,
  holds: ({ sql }, item) => `${item} = ANY (${sql}::text[])`,
  hashing: {
    hash,
    // Without the second hash, two rows could swap a value and keep their sum.
    sum: (hashed) => `sum(hashint8extended(${hashed}, 0))`,
    shelf: (texts) => `left(md5(concat_ws('|', ${texts})), 3)`,
  },
}

export interface Postgres extends Engine {
  /** The name and the type's OID of each column of a query, which is not run. */
  fieldsOf(from: string, signal: AbortSignal): Promise<readonly pg.FieldDef[]>
  close(): void
}

const AS_TEXT = { getTypeParser: () => (value: string) => value } as pg.CustomTypesConfig

/** A connection inside a transaction of its own. */
export async function connect(
  connectionString: string,
  signal: AbortSignal,
  access: "READ ONLY" | "READ WRITE" = "READ ONLY",
): Promise<pg.Client> {
  try {
    const client = new pg.Client({
      connectionString: await withLibpqTls(connectionString),
      types: AS_TEXT,
      connectionTimeoutMillis: CONNECT_TIMEOUT,
      fallback_application_name: "stopgap",
    })
    client.on("error", () => {}) // The query that is under way, or the next one, fails with the cause.
    const abort = (): unknown => client.connection.stream.destroy()
    signal.addEventListener("abort", abort)
    await client
      .connect()
      .catch((error) => {
        abort()
        throw error
      })
      .finally(() => signal.removeEventListener("abort", abort))
    await client.query(`BEGIN ${access}; ${SETTINGS}`)
    // From version 14 the server can notice that its client has gone, and stop the query.
    await client.query(`SELECT set_config(name, '1000', true) FROM (VALUES ('client_connection_check_interval')) s (name)
      WHERE current_setting(name, true) IS NOT NULL AND version() LIKE '%linux%'`)
    return client
  } catch (error) {
    throw new StopgapError(
      `Cannot connect to PostgreSQL: ${messageOf(error)}.`,
      "Check the connection string, and that the server is up.",
    )
  }
}

export function openPostgres(connectionString: string): Postgres {
  return postgresOver(
    poolOf<pg.Client>({
      connect: (signal) => connect(connectionString, signal),
      drop: (client) => client.connection.stream.destroy(),
      end: (client) => void client.end(),
    }),
  )
}

export function postgresOver(pool: Pool<pg.Client>): Postgres {
  // The extended protocol takes one statement only, so a query cannot end the read-only transaction.
  const run = (client: pg.Client, sql: string): Promise<pg.QueryArrayResult> =>
    client
      .query({ text: sql, rowMode: "array", queryMode: "extended" } as pg.QueryArrayConfig)
      .catch((error) => {
        throw new StopgapError(`PostgreSQL: ${messageOf(error)}.`, error.hint, { cause: error })
      })

  return {
    dialect,
    close: pool.close,
    all: (sql, signal) => pool.use(signal, async (client) => (await run(client, sql)).rows),
    fieldsOf: (from, signal) =>
      pool.use(
        signal,
        async (client) => (await run(client, `SELECT * FROM ${from} AS source LIMIT 0`)).fields,
      ),

    async *stream(sql, signal) {
      const [client, release] = await pool.take(signal)
      const fetch = (): Promise<pg.QueryArrayResult> => run(client, `FETCH ${BATCH_ROWS} FROM result`)
      let isSpoiled = true
      try {
        await run(client, `DECLARE result NO SCROLL CURSOR FOR ${sql}`)
        let rows: Row[] = (await fetch()).rows
        while (rows.length === BATCH_ROWS) {
          const next = fetch() // The server works on it while this batch is used.
          next.catch(() => {})
          yield rows
          rows = (await next).rows
        }
        await run(client, "CLOSE result")
        isSpoiled = false
        yield rows
      } finally {
        release(isSpoiled)
      }
    },
  }
}
