import { findColumn, type Row } from "../core/column.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { Shelves } from "../core/shelves.ts"

import type { Instant } from "../core/time.ts"
import { type Layout, type Side, sideOf } from "./compare/side.ts"
import { dateOptionsOf, type Tally, tallyDates } from "./dates.ts"
import { matching, type PageRequest, pageSql, type RowFilter } from "./page.ts"
import type { Column, Context, Dialect, Provenance, Relation, Unread } from "./port.ts"
import { absentColumn, columnOf, filtered, select, type Table, textsOf } from "./table.ts"

/**
 * An open dataset, with its `where` applied. All that goes in and comes out, but for `table`, is plain JSON
 * that is small beside the data, so that another machine can stand behind it.
 */
export interface Dataset extends Omit<Provenance, "unread" | "recover"> {
  readonly plan: DatasetPlan
  readonly columns: readonly Column[]
  readonly uniqueKeys: readonly (readonly string[])[]
  /** The dialect in which it can hash its rows where they are. */
  readonly hashesIn?: Dialect["name"]
  /** For SQL of one's own, where the rows are on this machine. `inDuckDb` moves them. */
  readonly table?: Table
  /** Ask after the rows have been scanned. */
  unread(): Promise<Unread>
  count(filter?: RowFilter): Promise<number>
  /** The number of rows and the range of the `date` column. */
  tally(now: Instant): Promise<Tally>
  /** Digests `columns` (default: the contents), by the shelf of `key`. */
  shelves(key: readonly string[], columns?: readonly string[]): Promise<Shelves>
  rows(request?: PageRequest): AsyncIterable<readonly Row[]>
  /** Each value of a column, once. */
  distinct(column: string): AsyncIterable<readonly Row[]>
  side(layout: Layout, onRows?: (count: number) => void): Promise<Side>
}

async function* nothing(): AsyncIterable<readonly Row[]> {}

export function datasetOf(plan: DatasetPlan, source: Relation & Provenance, context: Context): Dataset {
  const {
    engine,
    from,
    lines,
    columns,
    uniqueKeys = [],
    modifiedAt,
    changedBy,
    warnings,
    isSchemaless,
    decimal,
  } = source
  const { signal } = context
  const whole: Table = { engine, from, lines, columns, uniqueKeys, isSchemaless, name: plan.name, tests: [] }
  const table = filtered(whole, plan.where)
  // `[]` has no columns, and yet lacks none.
  const column = (name: string): Column => (columns.length ? columnOf(table, name) : absentColumn(name))

  const count: Dataset["count"] = async (filter = {}) => {
    const [row] = await engine.all(select(matching(table, filter), ["count(*)"]), signal)
    return Number(row?.[0])
  }

  return {
    plan,
    table,
    columns,
    uniqueKeys,
    modifiedAt,
    changedBy,
    warnings,
    isSchemaless,
    decimal,
    count,
    hashesIn: engine.dialect.hashing && engine.dialect.name,
    unread: async () => (await source.unread?.()) ?? { count: 0, records: [] },

    async tally(now) {
      const missing = [...plan.key, plan.date].find((name) => name && !findColumn(columns, name))
      if (missing && (isSchemaless || !columns.length) && (await count()) === 0) return { rows: 0 }
      if (missing) columnOf(table, missing)
      if (!plan.date) return { rows: await count() }

      const date = column(plan.date)
      return tallyDates(table, date, dateOptionsOf(plan, date, now), signal)
    },

    async shelves(key, names) {
      const { shelve } = await import("./digests.ts")
      const digested = names?.map(column) ?? columns.filter(({ isIncidental }) => !isIncidental)
      return shelve(table, key.map(column), digested, signal)
    },

    rows: (request = {}) => (columns.length ? engine.stream(pageSql(table, request), signal) : nothing()),
    distinct: (name) => engine.stream(select(table, [`DISTINCT ${textsOf(table, [column(name)])}`]), signal),
    side: (layout, onRows) => sideOf(table, column, layout, context, onRows),
  }
}
