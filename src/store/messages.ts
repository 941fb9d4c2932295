import type { Delivery } from "../core/delivery.ts"
import type { Message, MessageState, NewMessage } from "../core/message.ts"
import type { Instant } from "../core/time.ts"
import type { Sql, Value } from "./port.ts"
import { insertRows, whereIn } from "./statements.ts"

export interface PendingMessage extends Message {
  readonly seq: number
  readonly attempts: number
  /** Why the last attempt failed. */
  readonly problem: string | null
  readonly dueAt: Instant
}

export interface ListedMessage extends Omit<PendingMessage, "seq" | "body" | "details"> {
  readonly state: MessageState
  readonly settledAt: Instant | null
  /** The start of the body, unless that has been pruned. */
  readonly preview: string | null
}

export interface MessageFilter {
  readonly channel?: string
  readonly ids?: readonly string[]
  readonly states: readonly MessageState[]
}

const COLUMNS = `channel, id, kind, attempts, problem, created_at AS "createdAt", due_at AS "dueAt"`
const FORGET_BODY = "body = NULL, details = '{}'"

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

export interface StoredMessage {
  readonly state: MessageState
  readonly problem: string | null
  readonly body: string | null
}

export async function findMessage(sql: Sql, channel: string, id: string): Promise<StoredMessage | undefined> {
  const statement = "SELECT state, problem, body FROM messages WHERE channel = ? AND id = ?"
  return (await sql.all<StoredMessage>(statement, [channel, id]))[0]
}

export async function messageStates(
  sql: Sql,
  channel: string,
  ids: readonly string[],
): Promise<Map<string, MessageState>> {
  const select = (list: string): string =>
    `SELECT id, state FROM messages WHERE channel = ? AND id IN ${list}`
  const rows = await whereIn<{ id: string; state: MessageState }>(sql, select, ids, [channel])
  return new Map(rows.map(({ id, state }) => [id, state]))
}

/** The channel's oldest pending message. Nothing behind it is sent until it is settled. */
export async function firstPending(sql: Sql, channel: string): Promise<PendingMessage | undefined> {
  const [row] = await sql.all<Omit<PendingMessage, "details"> & { details: string }>(
    `SELECT seq, body, details, ${COLUMNS} FROM messages
     WHERE channel = ? AND state = 'pending' ORDER BY seq LIMIT 1`,
    [channel],
  )
  return row && { ...row, details: JSON.parse(row.details) }
}

/** Leaves a message alone that was dropped or settled while the attempt was under way. */
export async function recordAttempt(
  sql: Sql,
  { seq, id }: PendingMessage,
  delivery: Delivery,
  times: { readonly dueAt: Instant; readonly settledAt: Instant | null },
): Promise<void> {
  await sql.run(
    `UPDATE messages SET state = ?, problem = ?, due_at = ?, settled_at = ?, attempts = attempts + 1
     WHERE seq = ? AND id = ? AND state = 'pending'`,
    [delivery.state, "problem" in delivery ? delivery.problem : null, times.dueAt, times.settledAt, seq, id],
  )
}

/** Runs `statement(condition)` on the messages that match. The condition's values follow `leadingValues`. */
function matching<Row>(
  sql: Sql,
  { channel, ids, states }: MessageFilter,
  statement: (condition: string) => string,
  leadingValues: readonly Value[] = [],
): Promise<Row[]> {
  // Each state is spelled out, because only then is its partial index used.
  const inState = `(${states.map((state) => `state = '${state}'`).join(" OR ")})`
  const condition = channel === undefined ? inState : `${inState} AND channel = ?`
  const values = channel === undefined ? leadingValues : [...leadingValues, channel]
  return ids
    ? whereIn<Row>(sql, (list) => statement(`${condition} AND id IN ${list}`), ids, values)
    : sql.all<Row>(statement(condition), values)
}

/** Oldest first; with a limit, the newest that many. */
export async function selectMessages(
  sql: Sql,
  filter: MessageFilter,
  { limit, previewLength }: { readonly limit?: number; readonly previewLength: number },
): Promise<ListedMessage[]> {
  const select = (condition: string): string =>
    `SELECT ${COLUMNS}, state, settled_at AS "settledAt", substr(body, 1, ${previewLength}) AS preview
     FROM messages WHERE ${condition} ORDER BY seq DESC ${limit === undefined ? "" : `LIMIT ${Number(limit)}`}`
  return (await matching<ListedMessage>(sql, filter, select)).reverse()
}

export type MessageKey = Pick<Message, "channel" | "id">

/** Makes messages pending and due, in their old place in the order. */
export function markPending(sql: Sql, filter: MessageFilter, now: Instant): Promise<MessageKey[]> {
  const update = (condition: string): string =>
    `UPDATE messages SET state = 'pending', settled_at = NULL, due_at = ? WHERE ${condition} RETURNING channel, id`
  return matching(sql, filter, update, [now])
}

export function markDropped(sql: Sql, filter: MessageFilter, now: Instant): Promise<MessageKey[]> {
  const update = (condition: string): string =>
    `UPDATE messages SET state = 'dropped', settled_at = ?, ${FORGET_BODY} WHERE ${condition} RETURNING channel, id`
  return matching(sql, filter, update, [now])
}

/** Drops those of the messages that are still pending, and resolves to their ids. */
export async function withdrawMessages(
  sql: Sql,
  channel: string,
  ids: readonly string[],
  now: Instant,
): Promise<string[]> {
  return (await markDropped(sql, { channel, ids, states: ["pending"] }, now)).map(({ id }) => id)
}

/** The rows stay, so that their ids are never queued again. */
export function forgetDeliveredBodies(sql: Sql, before: Instant): Promise<number> {
  return sql.run(
    `UPDATE messages SET ${FORGET_BODY} WHERE state = 'delivered' AND body IS NOT NULL AND settled_at < ?`,
    [before],
  )
}

export async function hasMessages(sql: Sql, channel: string): Promise<boolean> {
  return (await sql.all("SELECT 1 FROM messages WHERE channel = ? LIMIT 1", [channel])).length > 0
}

/** Of an id that is known under both names, a delivered message stands; failing that, the one under the old name. */
export async function moveMessages(sql: Sql, from: string, to: string): Promise<void> {
  const removeTwins =
    "DELETE FROM messages WHERE channel = ? AND id IN (SELECT id FROM messages WHERE channel = ?"
  await sql.run(`${removeTwins} AND state = 'delivered')`, [from, to])
  await sql.run(`${removeTwins})`, [to, from])
  await sql.run("UPDATE messages SET channel = ? WHERE channel = ?", [to, from])
}
