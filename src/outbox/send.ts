import { explain } from "../core/errors.ts"
import { checkMessage, type MessageState, type NewMessage } from "../core/message.ts"
import { channelCalled } from "../core/plan/channel.ts"
import type { Project } from "../project.ts"
import { findMessage, firstPending, queueMessages } from "../store/messages.ts"
import { type DeliverOptions, deliverChannel } from "./deliver.ts"
import { adoptRenamedMessages } from "./rename.ts"

export type Outgoing = Pick<NewMessage, "channel" | "id" | "body">

export interface Sent {
  readonly channel: string
  readonly id: string
  readonly state: MessageState
  /** False when the channel already knew the id. Nothing was queued then, and the first body stands. */
  readonly isNew: boolean
  /** The id was known with another body. That cannot be told once the first body has been pruned. */
  readonly differs: boolean
  /** Why it was rejected, or what it is waiting for. */
  readonly problem?: string
}

/** Stores the message, then tries to deliver it. It throws only if the message was not stored. */
export async function send(
  project: Project,
  given: Outgoing,
  options: Omit<DeliverOptions, "force"> = {},
): Promise<Sent> {
  const { plan, store, secrets, clock } = project
  const channel = channelCalled(plan.channels, given.channel)?.name ?? given.channel
  // HTTP would drop the space around an id, and a receiver would then take two ids for one.
  const id = given.id.trim()
  checkMessage({ channel, id, body: given.body })
  const body = secrets.redactor()(given.body)

  await adoptRenamedMessages(project)
  const isNew = (await queueMessages(store, [{ channel, id, kind: "send", body }], clock())) === 1
  try {
    await deliverChannel(project, channel, options)
    const { state = "pending", problem, body: first } = (await findMessage(store, channel, id)) ?? {}
    const ahead = state === "pending" ? await firstPending(store, channel) : undefined
    const differs = !isNew && (first ?? body) !== body
    return { channel, id, state, isNew, differs, problem: ahead?.problem ?? problem ?? undefined }
  } catch (error) {
    return { channel, id, state: "pending", isNew, differs: false, problem: explain(error) }
  }
}
