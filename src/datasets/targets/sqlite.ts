import { existsSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { setImmediate as nextTurn } from "node:timers/promises"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { SECOND } from "../../core/time.ts"
import { makeFolder, removeQuietly } from "../../host/files.ts"
import { openSqlite, type SqliteDatabase } from "../../host/sqlite.ts"
import { sqliteEngine } from "../engines/sqlite.ts"
import { describe, pathOf } from "../kinds/sqlite.ts"
import { identifier, tableOrQuery } from "../sql.ts"
import type { Database, Declared, ForeignKey, StagedColumn } from "./database.ts"
import type { OpenTarget } from "./port.ts"
import { TableTarget } from "./table.ts"

const LONGEST_WAIT_FOR_LOCK = 30 * SECOND
/** Without a write-ahead log, readers are shut out once the changes outgrow the cache. So it has 64 MiB. */
const SETTINGS = `PRAGMA cache_size = -65536; PRAGMA temp_store = FILE; PRAGMA foreign_keys = ON;
  PRAGMA synchronous = FULL`

/** A number that floating point would change is kept as text. So are times and JSON, as is SQLite's custom. */
const TYPES: Database["types"] = {
  text: "TEXT",
  integer: "INTEGER",
  whole: "NUMERIC",
  decimal: "NUMERIC",
  long: "TEXT",
  float: "REAL",
  boolean: "BOOLEAN",
  date: "TEXT",
  timestamp: "TEXT",
  timestamptz: "TEXT",
  json: "TEXT",
  bytes: "BLOB",
}

const FATES: Readonly<Record<string, ForeignKey["fate"]>> = {
  CASCADE: "deleted",
  "SET NULL": "changed",
  "SET DEFAULT": "changed",
}

/** Values come as text. A column with no type of its own would keep them so. */
function valueFor({ type, storage }: StagedColumn, index: number): string {
  const cell = `(value ->> ${index})`
  if (type === "text") return cell
  if (storage === "bytes") return `unhex(${cell})`
  if (type === "boolean") return `CASE ${cell} WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE ${cell} END`
  const isNumber = ["INTEGER", "NUMERIC", "REAL", "BOOLEAN"].includes(TYPES[storage])
  return type === "untyped" && isNumber ? `CAST(${cell} AS NUMERIC)` : cell
}

function columnsIn(database: SqliteDatabase, table: string): Declared[] {
  const columns = database.prepare("SELECT name, type FROM pragma_table_info(?)").all(table)
  // ANY is a STRICT table's way to say "no type". Elsewhere it would make numbers of text.
  return columns.map(({ name, type }) => ({
    name: String(name),
    declared: /^any$/i.test(String(type)) ? "" : String(type),
  }))
}

function foreignKeysTo(database: SqliteDatabase, table: string): ForeignKey[] {
  const keys = database.prepare(
    `SELECT child.name AS name, child.name = ?1 COLLATE NOCASE AS is_to_itself, on_delete, json_group_array(json_array("from",
        coalesce("to", (SELECT name FROM pragma_table_info(?1) WHERE pk = seq + 1)))) AS columns
      FROM sqlite_master AS child, pragma_foreign_key_list(child.name)
      WHERE child.type = 'table' AND "table" = ?1 COLLATE NOCASE GROUP BY child.name, id`,
  )
  return keys.all(table).map((key) => ({
    table: identifier(String(key.name)),
    isToItself: Boolean(key.is_to_itself),
    columns: JSON.parse(String(key.columns)),
    fate: FATES[String(key.on_delete)] ?? "forbids",
  }))
}

export const openTarget: OpenTarget = async (plan, context) => {
  const path = pathOf(plan, context)
  const isNewFile = !existsSync(path)
  const explain = (error: unknown): StopgapError => {
    const next = /locked|busy/.test(messageOf(error)) ? "Try again when its other users are done." : undefined
    return new StopgapError(`Cannot write ${path}: ${messageOf(error)}.`, next, { cause: error })
  }
  /** The driver never yields, so without the turn a timeout or a signal would go unnoticed. */
  const attempt = async <Result>(work: () => Result): Promise<Result> => {
    await nextTurn()
    context.signal.throwIfAborted()
    try {
      return work()
    } catch (error) {
      throw explain(error)
    }
  }

  const database = await attempt(() => {
    makeFolder(dirname(path))
    return openSqlite(path, { busyMs: LONGEST_WAIT_FOR_LOCK })
  })
  const close = (): void => {
    // Closing alone would keep the locks until its statements are collected.
    if (database.isTransaction) database.exec("ROLLBACK")
    database.close()
    if (isNewFile && statSync(path, { throwIfNoEntry: false })?.size === 0) removeQuietly(path)
  }
  const written = String(plan.table)
  const bare = tableOrQuery(plan, (part) => part).replace(/^main\./, "")
  const [name, columns] = await attempt(() => {
    database.exec(SETTINGS)
    const name = columnsIn(database, written).length ? written : bare
    return [name, columnsIn(database, name)] as const
  }).catch((error) => {
    close()
    throw error
  })

  return new TableTarget(
    {
      close,
      engine: sqliteEngine(database, explain),
      table: identifier(name),
      columns: columns.length ? columns : undefined,
      types: TYPES,
      overriding: "",
      describe: (from) => attempt(() => describe(database, from)),
      run: (sql) => attempt(() => Number(database.prepare(sql).run().changes)),
      differs: (fresh, held) => `(${fresh}) IS NOT (${held})`,
      lock: () => attempt(() => database.exec("BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = ON")),
      foreignKeys: () => attempt(() => foreignKeysTo(database, name)),
      // One JSON text is quicker than the driver's cells, and unlike them does not end at a NUL.
      load: (table, staged, rows) =>
        attempt(() => {
          database
            .prepare(`INSERT INTO ${table} SELECT ${staged.map(valueFor)} FROM json_each(?)`)
            .run(JSON.stringify(rows))
        }),
    },
    plan,
    context,
  )
}
