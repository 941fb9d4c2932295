import { closeSync, existsSync, openSync } from "node:fs"
import { messageOf, StopgapError } from "../core/errors.ts"
import { flushToDisk, publish, removeQuietly, stagingPath } from "../host/files.ts"
import { TABLES } from "./migrations.ts"
import type { Sql, Store, Transaction, Value } from "./port.ts"
import { openSqliteStore } from "./sqlite.ts"
import { insertRows } from "./statements.ts"

/** What was asked would have replaced something. Nothing was changed. */
export class WouldOverwrite extends StopgapError {}

type Table = keyof typeof TABLES
type Row = Readonly<Record<string, Value>>
export type RowCounts = Readonly<Record<Table, number>>

/** A row may hold a megabyte. */
const PAGE_ROWS = 64
const NAMES = Object.keys(TABLES) as Table[]
/** Merely looking at a new store writes these: its project's name, and when each job was first seen. */
const CLAIM = "kind = 'store' AND name = 'project'"
const SIGHTINGS = "kind = 'job'"

async function* pagesOf(sql: Sql, table: Table): AsyncGenerator<Row[]> {
  const key: readonly string[] = TABLES[table]
  const page = (after: Row | undefined): Promise<Row[]> =>
    sql.all(
      `SELECT * FROM ${table} ${after ? `WHERE (${key}) > (${key.map(() => "?")})` : ""}
       ORDER BY ${key} LIMIT ${PAGE_ROWS}`,
      after && key.map((column) => after[column] ?? null),
    )
  for (let rows = await page(undefined); rows.length > 0; rows = await page(rows.at(-1))) yield rows
}

/** The rows are numbered afresh, in the same order. A claim that `to` already has stands. */
async function copyRows(from: Sql, to: Sql): Promise<void> {
  for (const table of NAMES) {
    for await (const page of pagesOf(from, table)) {
      const rows = page.map(({ seq: _, ...row }) => row)
      await insertRows(to, table, rows, table === "documents" ? "ON CONFLICT DO NOTHING" : "")
    }
  }
}

async function countRows(sql: Sql): Promise<RowCounts> {
  const counts = NAMES.map((table) => `(SELECT count(*) FROM ${table}) AS ${table}`)
  return (await sql.all<RowCounts>(`SELECT ${counts}`))[0] as RowCounts
}

async function copyToFile(store: Store, path: string): Promise<RowCounts> {
  if (store.kind === "sqlite") await store.run("VACUUM INTO ?", [path])
  const copy = await openSqliteStore(path)
  try {
    if (store.kind !== "sqlite") await store.snapshot((from) => copy.transaction((to) => copyRows(from, to)))
    // Without a write-ahead log it is one file, which can also be read where nothing can be written.
    await copy.all("PRAGMA journal_mode = DELETE")
    return await countRows(copy)
  } finally {
    await copy.close()
  }
}

function createPrivately(path: string): void {
  closeSync(openSync(path, "wx", 0o600))
}

/** A backup of either kind of store is itself a SQLite store. It appears whole, or not at all. */
export async function backUp(store: Store, path: string): Promise<RowCounts> {
  const exists = new WouldOverwrite(
    `${path} exists already.`,
    "Name a new file; a backup never replaces one.",
  )
  if (existsSync(path)) throw exists
  const staged = stagingPath(path)
  try {
    removeQuietly(staged)
    createPrivately(staged)
    const counts = await copyToFile(store, staged)
    flushToDisk(staged)
    if (existsSync(path)) throw exists
    publish(staged, path)
    return counts
  } catch (error) {
    for (const suffix of ["", "-wal", "-shm"]) removeQuietly(staged + suffix)
    if (error instanceof StopgapError) throw error
    throw new StopgapError(
      `Cannot write the backup ${path}: ${messageOf(error)}.`,
      "Check that its folder exists, and that this user can write to it.",
    )
  }
}

async function isEmpty(tx: Transaction): Promise<boolean> {
  const anyIn = (table: Table): string =>
    `EXISTS (SELECT 1 FROM ${table} ${table === "documents" ? `WHERE NOT (${CLAIM} OR ${SIGHTINGS})` : ""})`
  return (await tx.all(`SELECT 1 WHERE ${NAMES.map(anyIn).join(" OR ")}`)).length === 0
}

/** Loads all of `backup` into an empty store, or nothing. */
export function restore(backup: Store, store: Store): Promise<RowCounts> {
  return backup.snapshot(async (from) => {
    const counts = await countRows(from)
    await store.transaction(async (tx) => {
      // On SQLite a transaction has the store to itself already.
      if (store.kind === "postgres") await tx.run(`LOCK TABLE ${NAMES}`)
      if (!(await isEmpty(tx)))
        throw new WouldOverwrite(
          `The store ${store.location} is not empty, so nothing was restored.`,
          "Name a new store with --store, or move this one aside first.",
        )
      await tx.run(`DELETE FROM documents WHERE ${SIGHTINGS}`)
      await copyRows(from, tx)
    })
    return counts
  })
}
