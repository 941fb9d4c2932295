import type { Sql, Transaction } from "./port.ts"
import { upsertRows, whereIn } from "./statements.ts"

/** Current state, as one JSON document per name. It is never pruned, and reading it never scans history. */
export interface Documents<Document> {
  get(sql: Sql, name: string): Promise<Document | undefined>
  some(sql: Sql, names: readonly string[]): Promise<Map<string, Document>>
  all(sql: Sql): Promise<Map<string, Document>>
  /** Reads, and holds the names until the transaction ends. */
  lock(tx: Transaction, names: readonly string[]): Promise<Map<string, Document>>
  put(sql: Sql, documents: Iterable<readonly [string, Document]>): Promise<void>
  remove(sql: Sql, names: readonly string[]): Promise<void>
}

interface Row {
  readonly name: string
  readonly body: string
}

export function documents<Document>(kind: string): Documents<Document> {
  const select = "SELECT name, body FROM documents WHERE kind = ?"
  const parsed = (rows: readonly Row[]): Map<string, Document> =>
    new Map(rows.map(({ name, body }) => [name, JSON.parse(body)]))
  const some: Documents<Document>["some"] = async (sql, names) =>
    parsed(await whereIn<Row>(sql, (list) => `${select} AND name IN ${list}`, names, [kind]))

  return {
    some,
    get: async (sql, name) => (await some(sql, [name])).get(name),
    all: async (sql) => parsed(await sql.all<Row>(select, [kind])),
    async lock(tx, names) {
      await tx.lock(kind, names)
      return some(tx, names)
    },
    put: (sql, entries) =>
      upsertRows(
        sql,
        "documents",
        ["kind", "name"],
        Array.from(entries, ([name, document]) => ({ kind, name, body: JSON.stringify(document) })),
      ),
    async remove(sql, names) {
      await whereIn(sql, (list) => `DELETE FROM documents WHERE kind = ? AND name IN ${list}`, names, [kind])
    },
  }
}
