import { DatabaseSync } from "@photostructure/sqlite"

export type SqliteDatabase = InstanceType<typeof DatabaseSync>
export type SqliteStatement = ReturnType<SqliteDatabase["prepare"]>

/** The only place that names the SQLite library. `busyMs` is how long a statement waits for another's lock. */
export function openSqlite(path: string, options: { busyMs: number; readOnly?: boolean }): SqliteDatabase {
  return new DatabaseSync(path, { timeout: options.busyMs, readOnly: options.readOnly ?? false })
}
