import { hash } from "node:crypto"
import type { Row } from "../core/column.ts"
import { shortHash } from "../core/hash.ts"
import type { Shelves } from "../core/shelves.ts"
import { selectInFewGroups } from "./groups.ts"
import type { Column } from "./port.ts"
import { select, type Table, textsOf } from "./table.ts"

/** The same as each dialect's `shelf`. */
export function shelfOf(key: Row): string {
  return hash("md5", key.filter((cell) => cell !== null).join("|")).slice(0, 3)
}

const DIGEST_DIGITS = 12

/** For an engine with no hash function. */
async function shelveHere(
  table: Table,
  key: readonly Column[],
  columns: readonly Column[],
  signal: AbortSignal,
): Promise<Row[]> {
  const shelves = new Map<string, { rows: number; sum: number }>()
  const sql = select(table, [`json_array(${textsOf(table, columns)})`, ...textsOf(table, key)])
  for await (const batch of table.engine.stream(sql, signal)) {
    for (const [whole, ...keyCells] of batch) {
      const name = key.length ? shelfOf(keyCells) : ""
      const { rows = 0, sum = 0 } = shelves.get(name) ?? {}
      const digest = Number.parseInt(hash("md5", String(whole)).slice(0, DIGEST_DIGITS), 16)
      shelves.set(name, { rows: rows + 1, sum: (sum + digest) % 16 ** DIGEST_DIGITS })
    }
  }
  return Array.from(shelves, ([name, { rows, sum }]) => [name, String(rows), String(sum)])
}

/** Digests `columns`, by the shelf of `key`. With no key there is one shelf. */
export async function shelve(
  table: Table,
  key: readonly Column[],
  columns: readonly Column[],
  signal: AbortSignal,
): Promise<Shelves> {
  const { hashing } = table.engine.dialect
  const inEngine = ({ shelf, sum, hash }: NonNullable<typeof hashing>): Promise<Row[]> => {
    const digest = columns.length ? sum(hash(columns)) : "0"
    const sql = key.length
      ? selectInFewGroups(table, shelf(textsOf(table, key)), ["count(*)", digest])
      : select(table, ["''", "count(*)", digest])
    return table.engine.all(sql, signal)
  }
  const rows = await (hashing ? inEngine(hashing) : shelveHere(table, key, columns, signal))
  return Object.fromEntries(
    rows.map(([name, count, sum]) => [name, [Number(count), shortHash(String(sum)).slice(0, DIGEST_DIGITS)]]),
  )
}
