import { findColumn, type Row } from "../../core/column.ts"
import type { Dataset } from "../dataset.ts"
import type { Context } from "../port.ts"

export interface Absent {
  readonly count: number
  /** The first few, in order. */
  readonly examples: readonly string[]
}

function itemsOf(list: string): Row[] {
  try {
    const items: unknown = JSON.parse(list)
    if (Array.isArray(items)) return items.map((item) => [item === null ? null : String(item)])
  } catch {
    // A single value stands for a list of one.
  }
  return [[list]]
}

async function* valuesOf(dataset: Dataset, name: string): AsyncIterable<readonly Row[]> {
  const isList = findColumn(dataset.columns, name)?.type === "list"
  for await (const batch of dataset.distinct(name)) {
    yield isList ? batch.flatMap(([list]) => (list ? itemsOf(list) : [])) : batch
  }
}

/** The one-sided comparison: which values of a column another dataset's column lacks. They are exact text, as keys are. */
export async function absentValues(
  from: readonly [Dataset, column: string],
  among: readonly [Dataset, column: string],
  context: Context,
  examples: number,
): Promise<Absent> {
  const duckdb = await context.duckdb()
  const load = async ([dataset, name]: typeof from): Promise<string> => {
    const batches = valuesOf(dataset, name)
    return (await duckdb.load({ columns: [{ name, type: "text" }], batches }, context.signal)).from
  }
  const absent = `SELECT c0 FROM ${await load(from)} WHERE c0 <> '' EXCEPT SELECT c0 FROM ${await load(among)}`
  const rows = await duckdb.all(
    `SELECT c0, count(*) OVER () FROM (${absent}) ORDER BY TRY_CAST(c0 AS DOUBLE), c0 LIMIT ${examples}`,
    context.signal,
  )
  return { count: Number(rows[0]?.[1] ?? 0), examples: rows.map(([value]) => String(value)) }
}
