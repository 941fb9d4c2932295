import type { Where } from "../core/plan/dataset.ts"
import { columnOf, filtered, narrowed, select, type Table, textsOf } from "./table.ts"
import { anyOf, containing } from "./where.ts"

/** Which of a dataset's rows are asked for. */
export interface RowFilter {
  readonly where?: Where
  /** Text that any column holds, in any letter case. */
  readonly search?: string
}

export interface PageRequest extends RowFilter {
  /** Default: all. */
  readonly columns?: readonly string[]
  readonly sort?: readonly string[]
  readonly descending?: boolean
  readonly offset?: number
  readonly limit?: number
}

export function matching(table: Table, { where = {}, search }: RowFilter): Table {
  const found = filtered(table, where)
  if (!search) return found
  return narrowed(
    found,
    anyOf(table.columns.map((column) => containing(table.engine.dialect, column, search))),
  )
}

export function pageSql(table: Table, request: PageRequest): string {
  const { columns, sort = [], descending, offset = 0, limit } = request
  const order = sort.flatMap((name) => {
    const column = columnOf(table, name)
    const value = column.type === "number" ? column.sql : table.engine.dialect.text(column)
    // Numbers that are held as text still go 9, 10.
    const asNumber = column.native === "VARCHAR" ? [`TRY_CAST(${value} AS DOUBLE)`] : []
    return [...asNumber, value].map((part) => `${part} ${descending ? "DESC" : "ASC"}`)
  })
  const range =
    limit === undefined && !offset ? "" : `LIMIT ${limit ?? Number.MAX_SAFE_INTEGER} OFFSET ${offset}`
  const texts = textsOf(
    table,
    columns?.map((name) => columnOf(table, name)),
  )
  // Named by position: ORDER BY would otherwise take a column's name for its text.
  const values = texts.map((text, index) => `${text} AS stopgap_${index}`)
  return select(matching(table, request), values, `${order.length ? `ORDER BY ${order}` : ""} ${range}`)
}
