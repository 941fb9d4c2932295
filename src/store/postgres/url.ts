import pg from "pg"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { withLibpqTls } from "../../host/postgres-tls.ts"

/** Where a PostgreSQL store is. */
export interface Target {
  readonly connectionString: string
  /** Safe to write into SQL between double quotes. */
  readonly schema: string
  /** Holds no secret. */
  readonly location: string
}

const DEFAULT_SCHEMA = "stopgap"
/** PostgreSQL cuts names at 63 bytes, and the queue's schema adds a suffix. */
const SCHEMA_NAME = /^[a-z_][a-z0-9_]{0,49}$/
/** A password with a bare / ? or # ends the host early, and its rest would be shown as the database's name. */
const PASSWORD_CUT_SHORT = /#|^[a-z]+:\/\/[^/?]*(\/[^?]*|\?[^=]*)@/

function unreadable(cause: string): StopgapError {
  return new StopgapError(
    `The store's URL cannot be read: ${cause}.`,
    "Write it as postgres://user:password@host:5432/database, with any / ? # or @ in the password percent-encoded.",
  )
}

function withoutSecrets(connectionString: string): string {
  try {
    const { user, host, port, database } = new pg.Client({ connectionString })
    return `postgres://${user ? `${user}@` : ""}${host}:${port}/${database ?? ""}`
  } catch (error) {
    throw unreadable(messageOf(error))
  }
}

export async function targetOf(url: string): Promise<Target> {
  if (PASSWORD_CUT_SHORT.test(url)) throw unreadable("it is not clear where the password ends")
  const schema = new URLSearchParams(url.split("?")[1]).get("schema") ?? DEFAULT_SCHEMA
  if (!SCHEMA_NAME.test(schema))
    throw new StopgapError(
      "The schema in the store's URL is not a plain name.",
      "Use up to 50 lower-case letters, digits and underscores, as in ?schema=stopgap_shop.",
    )
  const connectionString = await withLibpqTls(url).catch((error) => {
    throw unreadable(messageOf(error))
  })
  const location = `${withoutSecrets(connectionString)}${schema === DEFAULT_SCHEMA ? "" : `?schema=${schema}`}`
  return { connectionString, schema, location }
}
