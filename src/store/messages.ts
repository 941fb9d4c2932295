import type { NewMessage } from "../core/message.ts"
import type { Instant } from "../core/time.ts"
import type { Sql } from "./port.ts"
import { insertRows } from "./statements.ts"

/** Queues each message whose id is new on its channel, and resolves to how many were. */
export async function queueMessages(
  sql: Sql,
  messages: readonly NewMessage[],
  now: Instant,
): Promise<number> {
  const rows = messages.map(({ channel, id, kind, body, details }) => ({
    channel,
    id,
    kind,
    body,
    details: JSON.stringify(details ?? {}),
    state: "pending",
    created_at: now,
    due_at: now,
  }))
  const queued = await insertRows(sql, "messages", rows, "ON CONFLICT (channel, id) DO NOTHING RETURNING seq")
  return queued.length
}
