import { closeSync, existsSync, openSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { messageOf, StopgapError } from "../core/errors.ts"
import { type Duration, SECOND } from "../core/time.ts"
import { makeFolder } from "../host/files.ts"
import { pause } from "../host/pause.ts"
import { openSqlite, type SqliteDatabase, type SqliteStatement } from "../host/sqlite.ts"
import { FORMAT_VERSION, migrate, type SchemaDialect, storedVersion } from "./migrations.ts"
import type { Sql, Store, Transaction } from "./port.ts"
import { withoutNul } from "./statements.ts"

/** How long to wait for another process's write before giving up. */
const PATIENCE: Duration = 10 * SECOND
const LONGEST_PAUSE: Duration = 100
/** A log of 32 MiB. Pings rewrite the same pages, so at SQLite's default of 1,000 every twentieth commit would copy them. */
const CHECKPOINT_PAGES = 8192
const MOST_CACHED_STATEMENTS = 1000

/** "StGp", in the file's header, where SQLite lets a program mark its own files. */
const APPLICATION_ID = 0x53744770

function dialectOf(path: string): SchemaDialect {
  return {
    sequence: "INTEGER PRIMARY KEY",
    key: "TEXT",
    async version(sql) {
      const [file] = await sql.all<{ version: number; owner: number; objects: number }>(
        `SELECT user_version AS version, application_id AS owner, (SELECT count(*) FROM sqlite_schema) AS objects
         FROM pragma_user_version, pragma_application_id`,
      )
      if (file?.owner === APPLICATION_ID) return file.version
      if (file?.objects === 0) return 0
      throw new StopgapError(`${path} is another program's database.`, "Name a file that is Stopgap's own.")
    },
    async setVersion(sql, version) {
      await sql.run(`PRAGMA application_id = ${APPLICATION_ID}`)
      await sql.run(`PRAGMA user_version = ${version}`)
    },
  }
}

const NEXT_STEPS: readonly (readonly [cause: RegExp, next: string])[] = [
  [/locked|busy/i, "Another program holds it. Close that one, then try again."],
  [/full|ENOSPC/i, "Free some space on its disk."],
  [/not a database|malformed|corrupt/i, "Restore it from a backup, or move it aside to start afresh."],
  [/./, "Check that this user can write to it and its folder, or name another with --store."],
]

function trouble(path: string, error: unknown): StopgapError {
  if (error instanceof StopgapError) return error
  const cause = messageOf(error)
  const next = NEXT_STEPS.find(([pattern]) => pattern.test(cause))?.[1]
  return new StopgapError(`Cannot use the store ${path}: ${cause}.`, next, { cause: error })
}

function connection(path: string, database: SqliteDatabase): Sql {
  const statements = new Map<string, SqliteStatement>()
  const using = <Result>(text: string, use: (statement: SqliteStatement) => Result): Result => {
    try {
      if (statements.size > MOST_CACHED_STATEMENTS) statements.clear()
      const statement = statements.get(text) ?? database.prepare(text)
      statements.set(text, statement)
      return use(statement)
    } catch (error) {
      throw trouble(path, error)
    }
  }
  return {
    all: async (text, values = []) => using(text, (statement) => statement.all(...withoutNul(values))),
    run: async (text, values = []) =>
      using(text, (statement) => Number(statement.run(...withoutNul(values)).changes)),
  }
}

type InTurn = <Result>(work: () => Promise<Result>) => Promise<Result>

function turns(): InTurn {
  let queue: Promise<unknown> = Promise.resolve()
  return (work) => {
    const result = queue.then(work)
    queue = result.catch(() => {})
    return result
  }
}

/** Tries again while another connection is in the way. SQLite's own wait would stop the whole process. */
async function patiently<Result>(path: string, attempt: () => Promise<Result>): Promise<Result> {
  for (let waited = 0; ; ) {
    try {
      return await attempt()
    } catch (error) {
      if (waited >= PATIENCE || !messageOf(error).includes(`${path}: database is locked`)) throw error
    }
    const rest = 1 + Math.random() * Math.min(waited, LONGEST_PAUSE)
    await pause(rest)
    waited += rest
  }
}

function storeOn(path: string, database: SqliteDatabase): Store {
  const sql = connection(path, database)
  // BEGIN IMMEDIATE already keeps every other writer out.
  const tx: Transaction = { ...sql, lock: async () => {} }
  // There is one connection, so callers take turns, and nobody reads another's uncommitted rows.
  const inTurn = turns()
  const unfinished = new Set<Promise<unknown>>()

  // A write gives up its turn while it waits, so reading goes on.
  const whenFree: InTurn = (work) => {
    const result = patiently(path, () => inTurn(work)).finally(() => unfinished.delete(result))
    unfinished.add(result)
    return result
  }

  async function inTransaction<Result>(
    mode: string,
    work: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    await sql.run(`BEGIN ${mode}`)
    try {
      const result = await work(tx)
      await sql.run("COMMIT")
      return result
    } finally {
      if (database.isTransaction) await sql.run("ROLLBACK")
    }
  }

  return {
    kind: "sqlite",
    location: path,
    all: (text, values) => whenFree(() => sql.all(text, values)),
    run: (text, values) => whenFree(() => sql.run(text, values)),
    transaction: (work) => whenFree(() => inTransaction("IMMEDIATE", work)),
    snapshot: (work) => whenFree(() => inTransaction("DEFERRED", work)),
    async close() {
      while (unfinished.size > 0) await Promise.allSettled(unfinished)
      if (database.isOpen) database.close()
    },
  }
}

async function opening(
  path: string,
  open: () => SqliteDatabase,
  prepare: (store: Store) => Promise<void>,
): Promise<Store> {
  let store: Store | undefined
  try {
    store = storeOn(path, open())
    await prepare(store)
    return store
  } catch (error) {
    await store?.close()
    throw trouble(path, error)
  }
}

function openOrCreate(path: string): SqliteDatabase {
  if (path !== ":memory:" && !existsSync(path)) {
    makeFolder(dirname(path), 0o700)
    closeSync(openSync(path, "a", 0o600))
  }
  return openSqlite(path, { busyMs: 0 })
}

export function openSqliteStore(path: string): Promise<Store> {
  return opening(
    path,
    () => openOrCreate(path),
    async (store) => {
      const dialect = dialectOf(path)
      const version = await storedVersion(store, dialect)
      await store.run("PRAGMA synchronous = FULL")
      // Or each statement of many rows keeps its undo log in a temporary file.
      await store.run("PRAGMA temp_store = MEMORY")
      await store.all(`PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`)
      // On every open, because a backup that is copied into place comes without one.
      await store.all("PRAGMA journal_mode = WAL")
      if (version < FORMAT_VERSION) await migrate(store, dialect)
    },
  )
}

/** Opens a backup, or a store, without changing it. */
export async function readSqliteStore(path: string): Promise<Store> {
  const notABackup = (cause: string): StopgapError =>
    new StopgapError(`${path} is not a backup: ${cause}.`, "Name a file that `stopgap backup` wrote.")
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw notABackup("there is no such file")
  return opening(
    path,
    () => openSqlite(path, { busyMs: 0, readOnly: true }),
    async (store) => {
      const version = await storedVersion(store, dialectOf(path)).catch((error) => {
        throw error.cause ? notABackup(messageOf(error.cause)) : error
      })
      if (version === 0) throw notABackup("it is empty")
    },
  )
}
