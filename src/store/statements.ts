import type { Sql, Value } from "./port.ts"

/** Keeps a statement well below both databases' limits on values (32,766 and 65,535). */
const MOST_ROWS_A_STATEMENT = 256
/** Longer chunks are multiples of this, so that a few dozen prepared statements serve every size. */
const STRIDE = 32

export function withoutNul(values: readonly Value[]): Value[] {
  return values.map((value) =>
    typeof value === "string" && value.includes("\0") ? value.replaceAll("\0", "\uFFFD") : value,
  )
}

function* chunks<Item>(items: readonly Item[]): Generator<readonly Item[]> {
  for (let start = 0; start < items.length; ) {
    const left = items.length - start
    const size = left <= STRIDE ? left : Math.min(MOST_ROWS_A_STATEMENT, left - (left % STRIDE))
    yield items.slice(start, start + size)
    start += size
  }
}

function slots(count: number): string {
  return `(${"?,".repeat(count - 1)}?)`
}

/** Runs `statement(list)` for each chunk of `members`, where `list` fits after IN and its values come last. */
export async function whereIn<Row>(
  sql: Sql,
  statement: (list: string) => string,
  members: readonly Value[],
  leadingValues: readonly Value[] = [],
): Promise<Row[]> {
  const rows: Row[][] = []
  for (const chunk of chunks(members)) {
    rows.push(await sql.all<Row>(statement(slots(chunk.length)), [...leadingValues, ...chunk]))
  }
  return rows.flat()
}

/** Multi-row INSERT. The first row names the columns; `tail` is an ON CONFLICT or RETURNING clause. */
export async function insertRows<Returned = never>(
  sql: Sql,
  table: string,
  rows: readonly Readonly<Record<string, Value>>[],
  tail = "",
): Promise<Returned[]> {
  const columns = Object.keys(rows[0] ?? {})
  const returned: Returned[][] = []
  for (const chunk of chunks(rows)) {
    const tuples = Array(chunk.length).fill(slots(columns.length)).join(",")
    const values: Value[] = []
    for (const row of chunk) for (const column of columns) values.push(row[column] ?? null)
    returned.push(
      await sql.all<Returned>(`INSERT INTO ${table} (${columns}) VALUES ${tuples} ${tail}`, values),
    )
  }
  return returned.flat()
}

/** Inserts, or replaces the other columns of the row that has the same `key` columns. */
export async function upsertRows(
  sql: Sql,
  table: string,
  key: readonly string[],
  rows: readonly Readonly<Record<string, Value>>[],
): Promise<void> {
  const updates = Object.keys(rows[0] ?? {})
    .filter((column) => !key.includes(column))
    .map((column) => `${column} = excluded.${column}`)
  await insertRows(sql, table, rows, `ON CONFLICT (${key}) DO UPDATE SET ${updates}`)
}
