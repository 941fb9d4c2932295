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
  readonly body: string | null
}

/** One look-up a name. Given `name IN (…)` on a table that has just grown, PostgreSQL reads the whole kind instead. */
function selectEach(list: string): string {
  return `SELECT column1 AS name, (SELECT body FROM documents WHERE kind = ? AND documents.name = column1) AS body
    FROM (VALUES ${list.replaceAll(",", "),(")}) AS wanted`
}

export function documents<Document>(kind: string): Documents<Document> {
  const parsed = (rows: readonly Row[]): Map<string, Document> => {
    const found = new Map<string, Document>()
    for (const { name, body } of rows) if (body !== null) found.set(name, JSON.parse(body))
    return found
  }
  const some: Documents<Document>["some"] = async (sql, names) =>
    parsed(await whereIn<Row>(sql, selectEach, names, [kind]))

  return {
    some,
    get: async (sql, name) => (await some(sql, [name])).get(name),
    all: async (sql) => parsed(await sql.all<Row>("SELECT name, body FROM documents WHERE kind = ?", [kind])),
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
