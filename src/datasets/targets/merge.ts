// Brings a table into line with the staged rows, by key. The SQL is the same for SQLite and PostgreSQL.
import { spellKey } from "../../core/comparison.ts"
import type { Dependents, Impact } from "../../core/copy.ts"
import { identifier } from "../sql.ts"
import type { Database, ForeignKey } from "./database.ts"
import { EXAMPLES_NAMED } from "./port.ts"
import { countOf } from "./snapshot.ts"

export const STAGE = "stopgap_stage"

export interface Merge {
  readonly database: Database
  /** Quoted. */
  readonly key: readonly string[]
  readonly values: readonly string[]
  readonly signal: AbortSignal
}

/** The stage comes first, because SQLite takes the left side's collation, and a key is exact. */
function isSameKey({ key }: Merge, row: string): string {
  return key.map((name) => `fresh.${name} = ${row}.${name}`).join(" AND ")
}

function isLeaving(merge: Merge, row: string): string {
  return `NOT EXISTS (SELECT 1 FROM ${STAGE} AS fresh WHERE ${isSameKey(merge, row)})`
}

async function dependentsBy(
  merge: Merge,
  { table, columns, fate, isToItself }: ForeignKey,
): Promise<Dependents[]> {
  // A row may be about to get another parent, so the database has the last word.
  if (isToItself && fate === "forbids") return []
  const refers = columns.map(([own, referred]) => `held.${identifier(referred)} = child.${identifier(own)}`)
  const from = `${table} AS child JOIN ${merge.database.table} AS held ON ${refers.join(" AND ")}
    WHERE ${isLeaving(merge, "held")} ${isToItself ? `AND NOT ${isLeaving(merge, "child")}` : ""}`
  const rows = await countOf({ engine: merge.database.engine, from }, merge.signal)
  return rows ? [{ table: table.replaceAll('"', ""), rows, fate }] : []
}

export async function impactOf(merge: Merge): Promise<Impact> {
  const { database, key, signal } = merge
  const { engine, table } = database
  const count = (from: string): Promise<number> => countOf({ engine, from }, signal)
  const leaving = `${table} AS held WHERE ${isLeaving(merge, "held")}`
  const counts = { before: await count(table), after: await count(STAGE), deleted: await count(leaving) }
  if (counts.deleted === 0) return { ...counts, examples: [], dependents: [] }

  const texts = key.map((name) => `CAST(${name} AS text)`)
  const keys = await engine.all(
    `SELECT ${texts} FROM ${leaving} ORDER BY ${key.map((name) => `held.${name}`)} LIMIT ${EXAMPLES_NAMED}`,
    signal,
  )
  const dependents: Dependents[] = []
  for (const foreignKey of await database.foreignKeys())
    dependents.push(...(await dependentsBy(merge, foreignKey)))
  return { ...counts, examples: keys.map(spellKey), dependents }
}

/** Rows that are already right are not written, so no trigger fires for them. Resolves to the number changed. */
export async function applyMerge(merge: Merge): Promise<number> {
  const { database, key, values } = merge
  const { table, run, differs, overriding } = database
  const cellsOf = (row: string): string => values.map((name) => `${row}.${name}`).join(", ")
  await run(`DELETE FROM ${table} AS held WHERE ${isLeaving(merge, "held")}`)
  const changed =
    values.length &&
    (await run(`UPDATE ${table} AS held SET ${values.map((name) => `${name} = fresh.${name}`)} FROM ${STAGE} AS fresh
      WHERE ${isSameKey(merge, "held")} AND ${differs(cellsOf("fresh"), cellsOf("held"))}`))
  await run(`INSERT INTO ${table} (${[...key, ...values]}) ${overriding} SELECT ${[...key, ...values]} FROM ${STAGE} AS fresh
    WHERE NOT EXISTS (SELECT 1 FROM ${table} AS held WHERE ${isSameKey(merge, "held")})`)
  return changed
}
