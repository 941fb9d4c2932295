import type { Cell, Row } from "../../core/column.ts"
import type { Equality } from "../../core/equality.ts"
import { type Both, mapBoth } from "../../core/pairing.ts"
import type { Column, Context } from "../port.ts"
import { isInteger } from "./buckets.ts"
import type { Meeting } from "./join.ts"
import type { Side } from "./side.ts"

export interface MeetingPlan {
  readonly keys: number
  readonly values: number
  readonly isWholeRow: boolean
  readonly buckets?: readonly number[]
  /** For each key column that is matched by meaning. */
  readonly respellings: readonly (Equality | undefined)[]
  onRows(count: number): void
}

/** Keys are exact text, but a database's time or decimal has no spelling of its own to be exact about. */
export function isMatchedByMeaning(pair: Both<Column>): boolean {
  if (pair.some(({ type }) => type === "time" || type === "boolean")) return true
  const hasOneSpelling = (column: Column): boolean => isInteger(column) || /^VARCHAR$/i.test(column.native)
  return pair.every(({ type }) => type === "number") && !pair.every(hasOneSpelling)
}

/** Brings the suspect rows of both sides into DuckDB. */
export async function meet(sides: Both<Side>, plan: MeetingPlan, context: Context): Promise<Meeting> {
  const duckdb = await context.duckdb()
  const isRespelled = plan.respellings.some(Boolean)
  const width = plan.keys + plan.values
  const names = Array.from({ length: width + (isRespelled ? plan.keys : 0) }, (_, index) => `c${index}`)

  const bring = async (side: Side, which: 0 | 1): Promise<string> => {
    if (side.sql && !isRespelled) {
      const table = duckdb.newName()
      const [[count] = []] = await duckdb.all(
        `CREATE TABLE ${table} AS FROM (${await side.sql(plan.buckets)}) AS suspects (${names})`,
        context.signal,
      )
      plan.onRows(Number(count))
      return table
    }
    const respell = (row: Row): Cell[] =>
      plan.respellings.map((equality, index) => {
        const cell = row[index] ?? null
        return equality ? equality.canonical[which](cell) : cell
      })
    async function* batches(): AsyncIterable<readonly Row[]> {
      for await (const batch of side.rows(plan.buckets)) {
        plan.onRows(batch.length)
        yield isRespelled ? batch.map((row) => [...row, ...respell(row)]) : batch
      }
    }
    const columns = names.map((name) => ({ name, type: "text" as const }))
    return (await duckdb.load({ columns, batches: batches() }, context.signal)).from
  }

  const keys = names.slice(0, plan.keys)
  return {
    tables: await together(mapBoth(sides, bring)),
    keys,
    matched: isRespelled ? names.slice(width) : keys,
    values: names.slice(plan.keys, width),
    isWholeRow: plan.isWholeRow,
  }
}

/** Waits for both even if one fails, so that nothing is still running when the session closes. */
export async function together<Result>(work: Both<Promise<Result>>): Promise<Both<Result>> {
  await Promise.allSettled(work)
  return Promise.all(work)
}
