import pg from "pg"
import { codeOf, messageOf, StopgapError } from "../../core/errors.ts"
import type { Target } from "./url.ts"

// The codes are those of https://www.postgresql.org/docs/current/errcodes-appendix.html.
const DEADLOCK = "40P01"
const CANCELLED = "57014"
/** Connection lost, standby, paused for too long, out of resources, shut down. */
const OUTAGE = /^(08|25006|25P03|53|57)/
const CHECK_SERVER = "Check that PostgreSQL is up, and that the URL names its host and port."

const NEXT_STEPS: readonly (readonly [codeAndMessage: RegExp, next: string])[] = [
  [/^28|SASL/, "Check the user and password in the URL, and the server's pg_hba.conf."],
  [/^3D000/, "Create the database, or correct its name in the URL."],
  [/^42501/, "Give the store's user CREATE on the database, or name the user that owns the schema."],
  [/^25006/, "Name the primary server, not a read-only standby."],
  [/^53100/, "Free some space on the server's disk."],
  [/^53300/, "Raise the server's max_connections."],
  [/^57014/, "Something else may hold its tables. Look in pg_stat_activity, then try again."],
  [/^(42|XX)/, "Restore the store from a backup."],
  [/SSL|certificate/, "Check sslmode and sslrootcert in the URL."],
]

export function trouble({ location }: Target, error: unknown): StopgapError {
  if (error instanceof StopgapError) return error
  const cause = messageOf(error)
  const next = NEXT_STEPS.find(([pattern]) => pattern.test(`${codeOf(error)} ${cause}`))?.[1] ?? CHECK_SERVER
  return new StopgapError(`Cannot use the store ${location}: ${cause}.`, next, { cause: error })
}

export function isDeadlock(error: unknown): boolean {
  return error instanceof StopgapError && codeOf(error.cause) === DEADLOCK
}

/** Whether the fault lies with the server or the way to it, and not with one statement. */
export function isOutage(error: unknown): boolean {
  return !(error instanceof pg.DatabaseError) || OUTAGE.test(error.code ?? "")
}

/** By the server's limit, or by the driver's, whose error has no code. */
export function isTimeout(error: Error): boolean {
  return codeOf(error) === CANCELLED || error.message === "Query read timeout"
}
