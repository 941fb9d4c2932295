import { findColumn, needColumn, type Row } from "../../core/column.ts"
import type { Dataset } from "../dataset.ts"
import { type PageRequest, pageSql } from "../page.ts"
import type { Column, Context, Relation } from "../port.ts"

export interface SnapshotColumn extends Column {
  /** Its type where it came from. */
  readonly origin: string
}

/** Rows that hold still while they are judged and written: a DuckDB table of text, with columns c0, c1, … */
export interface Snapshot extends Relation, Pick<Dataset, "plan" | "decimal" | "hashesIn"> {
  readonly columns: readonly SnapshotColumn[]
}

export async function takeSnapshot(
  dataset: Dataset,
  request: PageRequest,
  context: Context,
): Promise<Snapshot> {
  const { plan, table, decimal, hashesIn } = dataset
  const engine = await context.duckdb()
  const originals =
    request.columns?.map((name) => needColumn(dataset.columns, name, plan.name)) ?? dataset.columns
  const columns = originals.map(
    ({ name, type, native }, index): SnapshotColumn => ({
      name,
      type,
      origin: native,
      sql: `c${index}`,
      native: "VARCHAR",
    }),
  )
  const snapshot = { engine, columns, plan, decimal, hashesIn }
  if (table?.engine !== engine || columns.length === 0) {
    const batches = columns.length ? dataset.rows(request) : []
    return { ...snapshot, from: (await engine.load({ columns, batches }, context.signal)).from }
  }
  const from = engine.newName()
  const names = columns.map(({ sql }) => sql)
  await engine.all(
    `CREATE TABLE ${from} AS FROM (${pageSql(table, request)}) AS page (${names})`,
    context.signal,
  )
  return { ...snapshot, from }
}

export async function* rowsOf(
  { engine, from }: Snapshot,
  columns: readonly Column[],
  signal: AbortSignal,
): AsyncIterable<readonly Row[]> {
  // One JSON text a row crosses into JavaScript several times faster than its cells would.
  const sql = `SELECT json_array(${columns.map((column) => column.sql)})::VARCHAR FROM ${from}`
  for await (const batch of engine.stream(sql, signal)) yield JSON.parse(`[${batch}]`)
}

export async function countOf(
  { engine, from }: Pick<Relation, "engine" | "from">,
  signal: AbortSignal,
): Promise<number> {
  const [[count] = []] = await engine.all(`SELECT count(*) FROM ${from}`, signal)
  return Number(count)
}

/** Adds an empty column for each of these names that it lacks. */
export async function widened(
  snapshot: Snapshot,
  names: readonly string[],
  signal: AbortSignal,
): Promise<Snapshot> {
  const columns = [...snapshot.columns]
  for (const name of names) {
    if (findColumn(columns, name)) continue
    const sql = `c${columns.length}`
    await snapshot.engine.all(`ALTER TABLE ${snapshot.from} ADD COLUMN IF NOT EXISTS ${sql} VARCHAR`, signal)
    columns.push({ name, sql, type: "untyped", native: "VARCHAR", origin: "VARCHAR" })
  }
  return { ...snapshot, columns }
}
