import type { Cell, Row } from "../core/column.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"

/** A name, quoted as standard SQL does. */
export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** Text, quoted as standard SQL does. */
export function literal(value: string): string {
  return `'${value.replaceAll("'", "''")}'`
}

/** The parts of a dialect that SQLite, PostgreSQL and DuckDB share. */
export const standardSql = {
  identifier,
  literal,
  lower: (text: string): string => `lower(${text})`,
  withoutLeadingDigits: (text: string): string => `ltrim(${text}, '.0123456789')`,
}

/** What follows FROM for a dataset's `table`, which may name its schema, or its `query`. */
export function tableOrQuery(
  plan: Pick<DatasetPlan, "table" | "query">,
  quote: (name: string) => string,
): string {
  // The line break ends a comment on the query's last line.
  if (plan.query) return `(${plan.query.replace(/;\s*(--.*\s*)*$/, "")}\n)`
  const parts = plan.table?.match(/"[^"]+"|`[^`]+`|[^.]+/g) ?? []
  return parts.map((part) => quote(part.replace(/^(["`])(.*)\1$/, "$2"))).join(".")
}

/** A driver's value as a cell. */
export function cellOf(value: unknown): Cell {
  return value === null || typeof value === "string" ? value : String(value)
}

export async function collect(batches: AsyncIterable<readonly Row[]>): Promise<Row[]> {
  const all: (readonly Row[])[] = []
  for await (const batch of batches) all.push(batch)
  return all.flat()
}
