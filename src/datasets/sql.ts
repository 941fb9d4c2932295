import type { Cell, Row } from "../core/column.ts"

/** A name, quoted as standard SQL does. */
export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** Text, quoted as standard SQL does. */
export function literal(value: string): string {
  return `'${value.replaceAll("'", "''")}'`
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
