import { StopgapError } from "../core/errors.ts"
import type { Message, MessageState } from "../core/message.ts"
import { UnknownName } from "../core/names.ts"
import { channelCalled } from "../core/plan/channel.ts"
import { isoTime } from "../core/time.ts"
import { listed, shortened } from "../core/words.ts"
import type { Project } from "../project.ts"
import {
  forgetDeliveredBodies,
  hasMessages,
  type MessageFilter,
  type MessageKey,
  markDropped,
  markPending,
  selectMessages,
} from "../store/messages.ts"
import type { Sql } from "../store/port.ts"
import { adoptRenamedMessages } from "./rename.ts"

export interface Selection {
  readonly channel?: string
  readonly ids?: readonly string[]
  readonly state?: MessageState
}

/** A message as `--json` and the API show it. */
export interface MessageView extends Pick<Message, "id" | "channel" | "kind"> {
  readonly state: MessageState
  readonly attempts: number
  readonly problem: string | null
  readonly createdAt: string
  /** Null unless it is pending. */
  readonly nextAttemptAt: string | null
  readonly settledAt: string | null
  /** The start of the body; null once that is pruned or dropped. */
  readonly preview: string | null
}

const PREVIEW_LENGTH = 200
const UNDELIVERED: readonly MessageState[] = ["pending", "rejected"]

/** The name that a channel's messages are under. One that has left the config may still have some. */
export async function channelNamed(project: Project, name: string | undefined): Promise<string | undefined> {
  const { plan, store } = project
  await adoptRenamedMessages(project)
  if (name === undefined || (await hasMessages(store, name))) return name
  const channel = channelCalled(plan.channels, name)
  if (!channel) throw new UnknownName("channel", name, Object.keys(plan.channels))
  return channel.name
}

async function filterOf(
  project: Project,
  { channel, ids, state }: Selection,
  states: readonly MessageState[],
): Promise<MessageFilter> {
  return { channel: await channelNamed(project, channel), ids, states: state ? [state] : states }
}

/** Oldest first; with a limit, the newest that many. Dropped messages are listed only when asked for. */
export async function listMessages(
  project: Project,
  { limit, ...selection }: Omit<Selection, "ids"> & { readonly limit?: number } = {},
): Promise<MessageView[]> {
  const filter = await filterOf(project, selection, [...UNDELIVERED, "delivered"])
  const redact = project.secrets.redactor()
  // More is read than shown, so that the cut cannot hide a secret from the redactor.
  const rows = await selectMessages(project.store, filter, { limit, previewLength: 2 * PREVIEW_LENGTH })
  return rows.map(
    ({ id, channel, state, kind, attempts, problem, createdAt, dueAt, settledAt, preview }) => ({
      id,
      channel,
      state,
      kind,
      attempts,
      problem,
      createdAt: isoTime(createdAt),
      nextAttemptAt: state === "pending" ? isoTime(dueAt) : null,
      settledAt: isoTime(settledAt),
      preview: preview && shortened(redact(preview), PREVIEW_LENGTH),
    }),
  )
}

/** Each id that was named must mean exactly one message. */
function checkMatches(ids: readonly string[], matches: readonly MessageKey[]): void {
  const channelsOf = new Map<string, string[]>(ids.map((id) => [id, []]))
  for (const { id, channel } of matches) channelsOf.get(id)?.push(channel)
  for (const [id, channels] of channelsOf) {
    if (channels.length === 0)
      throw new StopgapError(`No pending or rejected message has the id "${id}".`, 'See "stopgap outbox".')
    if (channels.length > 1)
      throw new StopgapError(`The id "${id}" is on ${listed(channels.sort())}.`, "Choose one with --channel.")
  }
}

/** All or nothing. */
async function change(
  project: Project,
  selection: Selection,
  mark: (sql: Sql, filter: MessageFilter, now: number) => Promise<MessageKey[]>,
): Promise<MessageKey[]> {
  if (selection.state && !UNDELIVERED.includes(selection.state)) {
    throw new StopgapError(`A ${selection.state} message is settled for good.`, "Send it under a new id.")
  }
  const filter = await filterOf(project, selection, UNDELIVERED)
  return project.store.transaction(async (tx) => {
    const changed = await mark(tx, filter, project.clock())
    checkMatches(selection.ids ?? [], changed)
    return changed
  })
}

/** Makes pending and rejected messages due now. The next delivery sends them. */
export function retryMessages(project: Project, selection: Selection): Promise<MessageKey[]> {
  return change(project, selection, markPending)
}

/** Gives up on pending and rejected messages. Their ids stay taken. */
export function dropMessages(project: Project, selection: Selection): Promise<MessageKey[]> {
  return change(project, selection, markDropped)
}

/** Forgets the bodies of messages that were delivered longer ago than the plan's retention. */
export function pruneMessages({ store, plan, clock }: Project): Promise<number> {
  return forgetDeliveredBodies(store, clock() - plan.retention)
}
