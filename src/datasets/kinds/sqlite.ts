import { type Stats, statSync } from "node:fs"
import type { ColumnType } from "../../core/column.ts"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { suggestion } from "../../core/names.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { SECOND } from "../../core/time.ts"
import { resolvePath } from "../../host/paths.ts"
import { openSqlite, type SqliteDatabase } from "../../host/sqlite.ts"
import { sqliteEngine } from "../engines/sqlite.ts"
import type { Column, Context, Kind } from "../port.ts"
import { identifier, tableOrQuery } from "../sql.ts"

const LONGEST_WAIT_FOR_WRITER = 5 * SECOND
/** Two writes within one tick of the file system's clock leave the same modification time. */
const CLOCK_TICK_MS = 20

/** By declared type. Dates are text or numbers in SQLite, so their columns are left untyped. */
const TYPES: readonly (readonly [RegExp, ColumnType])[] = [
  [/BOOL/i, "boolean"],
  [/JSON/i, "json"],
  [/CHAR|CLOB|TEXT/i, "text"],
  [/INT|REAL|FLOA|DOUB|NUM|DEC/i, "number"],
]

export function pathOf(plan: DatasetPlan, { dir, secrets }: Context): string {
  return resolvePath(dir, secrets.expand(String(plan.location)))
}

/** The database and, where it holds anything, its write-ahead log. */
function filesOf(path: string): Stats[] {
  const [main, log] = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }))
  if (!main?.isFile()) throw new StopgapError(`There is no database at ${path}.`, "Check the path.")
  return log?.size ? [main, log] : [main]
}

function explain(error: unknown, path: string): StopgapError {
  const cause = messageOf(error)
  const next = /locked|busy/.test(cause) ? "Try again when its writer is done." : undefined
  return new StopgapError(`Cannot read ${path}: ${cause}.`, next, { cause: error })
}

function connect(path: string, context: Context): Promise<SqliteDatabase> {
  return context.shared(
    `sqlite ${path}`,
    async () => openSqlite(path, { readOnly: true, busyMs: LONGEST_WAIT_FOR_WRITER }),
    (database) => database.close(),
  )
}

function namesOf(database: SqliteDatabase, sql: string, ...values: string[]): string[] {
  return database
    .prepare(sql)
    .all(...values)
    .map(({ name }) => String(name))
}

function tablesIn(database: SqliteDatabase, types = "'table', 'view'"): string[] {
  return namesOf(
    database,
    `SELECT name FROM sqlite_master WHERE type IN (${types}) AND name NOT LIKE 'sqlite_%'`,
  )
}

/** The tables and views of the database at `path`. */
export function tablesAt(path: string): string[] {
  const database = openSqlite(path, { readOnly: true, busyMs: LONGEST_WAIT_FOR_WRITER })
  try {
    return tablesIn(database)
  } finally {
    database.close()
  }
}

export function describe(database: SqliteDatabase, from: string): Column[] {
  const declared = database.prepare(`SELECT * FROM ${from}`).columns()
  return declared.map(({ name, type }) => ({
    name,
    type: TYPES.find(([pattern]) => pattern.test(type ?? ""))?.[1] ?? "untyped",
    sql: `source.${identifier(name)}`,
    native: type?.toLowerCase() ?? "",
  }))
}

export default {
  async open(plan, context) {
    const path = pathOf(plan, context)
    const changedBy = Math.floor(Math.max(...filesOf(path).map(({ mtimeMs }) => mtimeMs)))
    let tables: string[] = []
    try {
      const database = await connect(path, context)
      tables = tablesIn(database)
      const from =
        plan.table && tables.includes(plan.table) ? identifier(plan.table) : tableOrQuery(plan, identifier)
      const primaryKey = namesOf(database, "SELECT name FROM pragma_table_info(?) WHERE pk", plan.table ?? "")
      return {
        engine: sqliteEngine(database, (error) => explain(error, path)),
        from,
        columns: describe(database, from),
        uniqueKeys: primaryKey.length ? [primaryKey] : [],
        changedBy,
      }
    } catch (error) {
      const [, missing] = /no such table: (.*)/.exec(messageOf(error)) ?? []
      if (missing) throw new StopgapError(`${path} has no table "${missing}".`, suggestion(missing, tables))
      throw explain(error, path)
    }
  },

  async fingerprint(plan, context) {
    const path = pathOf(plan, context)
    const files = filesOf(path)
    if (files.some(({ ctimeMs }) => Math.abs(Date.now() - ctimeMs) < CLOCK_TICK_MS)) return undefined
    // A view or a query may depend on the time, as well as on the file.
    if (!tablesIn(await connect(path, context), "'table'").includes(plan.table ?? "")) return undefined
    return files.map(({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs]).join()
  },
} satisfies Kind
