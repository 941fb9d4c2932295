import { StopgapError } from "../core/errors.ts"
import type { Sql, Store } from "./port.ts"

/** What differs between the databases when tables are made. */
export interface SchemaDialect {
  /** The type of a primary key that counts up by itself. */
  readonly sequence: string
  /** The type of text that is indexed, and ordered by its bytes. */
  readonly key: string
  /** The stored format version; 0 for an empty store. Throws if the place is another program's. */
  version(sql: Sql): Promise<number>
  /** Also makes the place for the tables, where there is none. */
  setVersion(sql: Sql, version: number): Promise<void>
}

/** Entry N takes a store from format N to N + 1. A released entry never changes. Times are epoch milliseconds. */
const MIGRATIONS: readonly ((dialect: SchemaDialect) => readonly string[])[] = [
  ({ sequence, key }) => [
    `CREATE TABLE documents (
      kind ${key} NOT NULL, name ${key} NOT NULL, body TEXT NOT NULL,
      PRIMARY KEY (kind, name))`,
    `CREATE TABLE history (
      seq ${sequence}, kind ${key} NOT NULL, subject ${key} NOT NULL, at BIGINT NOT NULL, body TEXT NOT NULL)`,
    "CREATE INDEX history_by_subject ON history (kind, subject, seq)",
    "CREATE INDEX history_by_kind ON history (kind, seq)",
    `CREATE TABLE runs (
      seq ${sequence}, id ${key} NOT NULL UNIQUE, job ${key} NOT NULL, place BIGINT NOT NULL,
      outcome TEXT NOT NULL, body TEXT NOT NULL, output TEXT)`,
    "CREATE INDEX runs_by_job ON runs (job, place)",
    `CREATE TABLE messages (
      seq ${sequence}, channel ${key} NOT NULL, id ${key} NOT NULL, kind TEXT NOT NULL, body TEXT,
      details TEXT NOT NULL, state TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, problem TEXT,
      created_at BIGINT NOT NULL, due_at BIGINT NOT NULL, settled_at BIGINT,
      UNIQUE (channel, id))`,
    "CREATE INDEX messages_pending ON messages (channel, seq) WHERE state = 'pending'",
    "CREATE INDEX messages_rejected ON messages (channel, seq) WHERE state = 'rejected'",
    "CREATE INDEX messages_with_body ON messages (settled_at) WHERE state = 'delivered' AND body IS NOT NULL",
  ],
]

/** Every table, with its primary key. */
export const TABLES = {
  documents: ["kind", "name"],
  history: ["seq"],
  runs: ["seq"],
  messages: ["seq"],
} as const

export const FORMAT_VERSION: number = MIGRATIONS.length

/** Reads only, so that a store from a newer release is refused untouched. */
export async function storedVersion(store: Store, dialect: SchemaDialect, sql: Sql = store): Promise<number> {
  const version = await dialect.version(sql)
  if (version <= FORMAT_VERSION) return version
  throw new StopgapError(
    `The store ${store.location} has format ${version}, from a newer Stopgap; this one reads up to ${FORMAT_VERSION}.`,
    "Upgrade Stopgap. The store was not changed.",
  )
}

/** All or nothing. Processes that start together migrate once. */
export async function migrate(store: Store, dialect: SchemaDialect): Promise<void> {
  await store.transaction(async (tx) => {
    await tx.lock("schema", ["migrate"])
    const version = await storedVersion(store, dialect, tx)
    if (version === FORMAT_VERSION) return
    await dialect.setVersion(tx, FORMAT_VERSION)
    for (const statement of MIGRATIONS.slice(version).flatMap((migration) => migration(dialect))) {
      await tx.run(statement)
    }
  })
}
