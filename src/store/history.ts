import type { Instant } from "../core/time.ts"
import type { Sql } from "./port.ts"
import { insertRows } from "./statements.ts"

export interface Entry<Body> {
  readonly subject: string
  readonly at: Instant
  readonly body: Body
}

/** An append-only record per subject, in the order written. */
export interface History<Body> {
  append(sql: Sql, entries: readonly Entry<Body>[]): Promise<void>
  /** Newest first; of every subject when none is named. */
  recent(sql: Sql, limit: number, subject?: string): Promise<Entry<Body>[]>
  prune(sql: Sql, before: Instant): Promise<void>
  rename(sql: Sql, from: string, to: string): Promise<void>
}

export function history<Body>(kind: string): History<Body> {
  return {
    async append(sql, entries) {
      const rows = entries.map(({ subject, at, body }) => ({ kind, subject, at, body: JSON.stringify(body) }))
      await insertRows(sql, "history", rows)
    },
    async recent(sql, limit, subject) {
      const [filter, values] = subject === undefined ? ["", []] : ["AND subject = ?", [subject]]
      const rows = await sql.all<Entry<string>>(
        `SELECT subject, at, body FROM history WHERE kind = ? ${filter} ORDER BY seq DESC LIMIT ?`,
        [kind, ...values, limit],
      )
      return rows.map((row) => ({ subject: row.subject, at: row.at, body: JSON.parse(row.body) }))
    },
    async rename(sql, from, to) {
      await sql.run("UPDATE history SET subject = ? WHERE kind = ? AND subject = ?", [to, kind, from])
    },
    async prune(sql, before) {
      await sql.run("DELETE FROM history WHERE kind = ? AND at < ?", [kind, before])
    },
  }
}
