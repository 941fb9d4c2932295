import { closeSync, existsSync, mkdirSync, openSync } from "node:fs"
import { dirname } from "node:path"
import { messageOf, StopgapError } from "../core/errors.ts"
import { type Duration, SECOND } from "../core/time.ts"
import { openSqlite, type SqliteDatabase, type SqliteStatement } from "../host/sqlite.ts"
import { FORMAT_VERSION, migrate, type SchemaDialect, storedVersion } from "./migrations.ts"
import type { Sql, Store, Transaction } from "./port.ts"

/** How long to wait for another process's write before giving up. */
const PATIENCE: Duration = 10 * SECOND
const MOST_CACHED_STATEMENTS = 500

const dialect: SchemaDialect = {
  sequence: "INTEGER PRIMARY KEY",
  async version(sql) {
    const [row] = await sql.all<{ user_version: number }>("PRAGMA user_version")
    return row?.user_version ?? 0
  },
  async setVersion(sql, version) {
    await sql.run(`PRAGMA user_version = ${version}`)
  },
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
    all: async (text, values = []) => using(text, (statement) => statement.all(...values)),
    run: async (text, values = []) => using(text, (statement) => Number(statement.run(...values).changes)),
  }
}

function storeOn(path: string, database: SqliteDatabase): Store {
  const sql = connection(path, database)
  // BEGIN IMMEDIATE already keeps every other writer out.
  const tx: Transaction = { ...sql, lock: async () => {} }

  // There is one connection, so callers take turns, and nobody reads another's uncommitted rows.
  let queue: Promise<unknown> = Promise.resolve()
  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    const result = queue.then(work)
    queue = result.catch(() => {})
    return result
  }

  return {
    kind: "sqlite",
    location: path,
    all: (text, values) => inTurn(() => sql.all(text, values)),
    run: (text, values) => inTurn(() => sql.run(text, values)),
    transaction: (work) =>
      inTurn(async () => {
        await sql.run("BEGIN IMMEDIATE")
        try {
          const result = await work(tx)
          await sql.run("COMMIT")
          return result
        } finally {
          if (database.isTransaction) await sql.run("ROLLBACK")
        }
      }),
    close: () =>
      inTurn(async () => {
        if (database.isOpen) database.close()
      }),
  }
}

/** The busy timeout does not cover this switch, which processes race for on a new store. */
async function useWriteAheadLog(store: Store): Promise<void> {
  for (let attemptsLeft = 200; ; attemptsLeft--) {
    try {
      await store.all("PRAGMA journal_mode = WAL")
      return
    } catch (error) {
      if (attemptsLeft === 0 || !/locked/.test(messageOf(error))) throw error
      await new Promise((resume) => setTimeout(resume, Math.random() * 50))
    }
  }
}

async function refuseOtherDatabases(store: Store): Promise<void> {
  const [other] = await store.all("SELECT 1 FROM sqlite_schema, pragma_user_version WHERE user_version = 0")
  if (other)
    throw new StopgapError(
      `${store.location} is another program's database.`,
      "Give the store a file of its own.",
    )
}

export async function openSqliteStore(path: string): Promise<Store> {
  let store: Store | undefined
  try {
    if (path !== ":memory:" && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
      closeSync(openSync(path, "a", 0o600))
    }
    store = storeOn(path, openSqlite(path, { busyMs: PATIENCE }))
    await store.run("PRAGMA synchronous = FULL")
    if ((await storedVersion(store, dialect)) < FORMAT_VERSION) {
      await refuseOtherDatabases(store)
      await useWriteAheadLog(store)
      await migrate(store, dialect)
    }
    return store
  } catch (error) {
    await store?.close()
    throw trouble(path, error)
  }
}
