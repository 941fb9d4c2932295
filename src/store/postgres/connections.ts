import pg from "pg"
import { type Duration, SECOND } from "../../core/time.ts"
import type { Sql, Value } from "../port.ts"
import { withoutNul } from "../statements.ts"
import { DatabaseTime, READ_TIME, type TimeReading } from "./time.ts"
import { isOutage, isTimeout, trouble } from "./trouble.ts"
import type { Target } from "./url.ts"

const MOST_CONNECTIONS = 10
/** For what a healthy server answers at once: a new connection, or the start of a transaction. */
const PATIENCE: Duration = 10 * SECOND
const LONGEST_STATEMENT: Duration = 25 * SECOND
/** The server ends the transaction of a client that is silent for this long, which frees its locks. */
const LONGEST_PAUSE: Duration = 10 * SECOND
/** Statements beyond these are planned each time, and take no memory on the server. */
const MOST_PREPARED_STATEMENTS = 1000

const types = new pg.TypeOverrides()
types.setTypeParser(pg.types.builtins.INT8, Number)
types.setTypeParser(pg.types.builtins.NUMERIC, Number)

/** A pool whose connections may be cut or fall silent at any moment, without crashing or hanging the process. */
export function sturdyPool({ connectionString }: Target, config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({
    connectionString,
    fallback_application_name: "stopgap",
    connectionTimeoutMillis: PATIENCE,
    query_timeout: LONGEST_STATEMENT + 5 * SECOND,
    keepAlive: true,
    keepAliveInitialDelayMillis: PATIENCE,
    allowExitOnIdle: true,
    ...config,
  })
  // The statement under way, or the next one, fails with the cause.
  const ignore = (): void => {}
  return pool.on("error", ignore).on("connect", (client) => client.on("error", ignore))
}

/** Every statement has an index. Without `enable_seqscan`, one prepared on a new table would go on scanning it. */
function sessionSettings({ schema }: Target): string {
  return `SET search_path = "${schema}"; SET enable_seqscan = off; SET jit = off;
    SET statement_timeout = ${LONGEST_STATEMENT};
    SET idle_in_transaction_session_timeout = ${LONGEST_PAUSE}; SET tcp_user_timeout = ${LONGEST_PAUSE};
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`
}

const prepared = new Map<string, { readonly name: string; readonly text: string }>()

function prepare(statement: string): pg.QueryConfig {
  const known = prepared.get(statement)
  if (known) return known
  let count = 0
  const text = statement.replace(/'[^']*'|\?/g, (part) => (part === "?" ? `$${++count}` : part))
  if (prepared.size >= MOST_PREPARED_STATEMENTS) return { text }
  const named = { name: `s${prepared.size}`, text }
  prepared.set(statement, named)
  return named
}

/** Runs `statements`, and reads the clock in the same round trip. */
function withTimeReading(client: pg.ClientBase, time: DatabaseTime, statements: string): Promise<void> {
  const query = { text: `${statements}; ${READ_TIME}`, query_timeout: PATIENCE }
  return time.follow(async (): Promise<TimeReading> => [await client.query(query)].flat().at(-1)?.rows[0])
}

/** One connection, for as long as it is borrowed. */
interface Connection extends Sql {
  begin(mode: string): Promise<void>
  /** Whether it was closed from the other end. One that fell silent was not. */
  wasCut(): boolean
}

export interface Connections {
  readonly time: DatabaseTime
  /** Rolls back what `work` leaves open when it fails. */
  borrow<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result>
  close(): Promise<void>
}

export function connectionsTo(target: Target): Connections {
  const time = new DatabaseTime()
  const pool = sturdyPool(target, {
    max: MOST_CONNECTIONS,
    types,
    onConnect: (client) => withTimeReading(client, time, sessionSettings(target)),
  })
  const away = (error: unknown): never => {
    time.noteOutage()
    throw trouble(target, error)
  }

  const borrow: Connections["borrow"] = async (work) => {
    const client = await pool.connect().catch(away)
    let breakage: Error | undefined
    const fail = (error: Error): never => {
      if (!isOutage(error)) throw trouble(target, error)
      breakage ??= error
      return away(error)
    }
    const query = (statement: string, values: readonly Value[] = []): Promise<pg.QueryResult> =>
      client.query({ ...prepare(statement), values: withoutNul(values) }).catch(fail)
    try {
      const result = await work({
        all: async (statement, values) => (await query(statement, values)).rows,
        run: async (statement, values) => (await query(statement, values)).rowCount ?? 0,
        begin: (mode) => withTimeReading(client, time, `BEGIN ${mode}`).catch(fail),
        wasCut: () => breakage !== undefined && !isTimeout(breakage),
      })
      client.release()
      return result
    } catch (error) {
      // Waiting for the rollback means that the locks are free by the time the caller hears of the failure.
      if (!breakage) await query("ROLLBACK").catch(() => {})
      client.release(breakage)
      throw error
    }
  }

  let closed: Promise<void> | undefined
  return { time, borrow, close: () => (closed ??= pool.end()) }
}
