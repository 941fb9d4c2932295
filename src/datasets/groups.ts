import { select, type Table } from "./table.ts"

/**
 * Selects `group` and its aggregates, where the groups are far fewer than the rows.
 *
 * PostgreSQL expects as many values of an expression as its columns have, and for millions it sorts the table in one
 * process. Of a union it has no statistics, so it expects few, and aggregates in parallel as it reads.
 */
export function selectInFewGroups(table: Table, group: string, aggregates: readonly string[]): string {
  const all = `SELECT * FROM ${table.from} AS source`
  const from = table.engine.dialect.name === "postgres" ? `(${all} UNION ALL ${all} WHERE false)` : table.from
  return select({ ...table, from }, [group, ...aggregates], "GROUP BY 1")
}
