import type { Instant } from "../core/time.ts"
import type { Backlog } from "../core/undelivered.ts"
import type { Sql } from "./port.ts"

export interface WaitingChannel {
  readonly channel: string
  /** Of its oldest pending message. */
  readonly attempts: number
  readonly dueAt: Instant
}

/** Hops along the index from channel to channel, so its cost does not grow with the number of messages. */
export function waitingChannels(sql: Sql): Promise<WaitingChannel[]> {
  const first = (condition: string): string =>
    `(SELECT seq FROM messages WHERE state = 'pending' ${condition} ORDER BY channel, seq LIMIT 1)`
  return sql.all(
    `WITH RECURSIVE head AS (
       SELECT channel, attempts, due_at FROM messages WHERE seq = ${first("")}
       UNION ALL
       SELECT later.channel, later.attempts, later.due_at
       FROM head JOIN messages later ON later.seq = ${first("AND channel > head.channel")})
     SELECT channel, attempts, due_at AS "dueAt" FROM head`,
  )
}

/** What is pending or rejected, by channel. */
export async function outboxBacklog(sql: Sql): Promise<Backlog[]> {
  const tally = (state: Backlog["state"]): string =>
    `SELECT COUNT(*) AS count, MIN(seq) AS seq FROM messages WHERE state = '${state}' GROUP BY channel`
  const rows = await sql.all<Omit<Backlog, "problem"> & { problem: string | null }>(
    `SELECT channel, state, count, id AS "oldestId", created_at AS since, problem
     FROM (${tally("pending")} UNION ALL ${tally("rejected")}) AS oldest
     JOIN messages ON messages.seq = oldest.seq`,
  )
  return rows.map((row) => ({ ...row, problem: row.problem ?? undefined }))
}
