import { StopgapError } from "./errors.ts"
import { isName, NAME_RULE } from "./names.ts"
import type { Instant } from "./time.ts"
import { shortened } from "./words.ts"

export const LARGEST_BODY_BYTES: number = 2 ** 20
const LONGEST_ID = 200

export type Severity = "critical" | "error" | "warning" | "info"

/** What a channel can use beyond the body. */
export interface MessageDetails {
  /** One line, shown above the body. */
  readonly title?: string
  readonly severity?: Severity
  /** The same on a notice, its reminders and its recovery. */
  readonly incident?: string
  /** Says that `incident` is over. */
  readonly recovery?: boolean
  readonly facts?: Readonly<Record<string, unknown>>
}

/** A message as it enters the outbox. The id is the contract: a channel never queues one twice. */
export interface NewMessage {
  readonly channel: string
  readonly id: string
  readonly kind: "send" | "wake" | "notice"
  readonly body: string
  readonly details?: MessageDetails
}

/** A message as a channel is handed it. */
export interface Message extends NewMessage {
  readonly details: MessageDetails
  readonly createdAt: Instant
}

/** A `dropped` message was given up on. Like a delivered one, it keeps its id taken. */
export const MESSAGE_STATES = ["pending", "delivered", "rejected", "dropped"] as const
export type MessageState = (typeof MESSAGE_STATES)[number]

export function severityOf({ kind, details }: Message): Severity {
  return details.severity ?? (kind === "notice" && !details.recovery ? "error" : "info")
}

/** Title and body as one text, for a channel that has no place for a title. */
export function wholeText({ body, details: { title } }: Message): string {
  return title && !body.startsWith(title) ? `${title}\n\n${body}` : body
}

/** For a channel that cannot do without a title. */
export function headline({ id, body, details }: Message): string {
  return details.title ?? /\S.*/.exec(body)?.[0] ?? id
}

export function bodyTooLarge(): StopgapError {
  return new StopgapError(
    "The body is over the limit of 1 MiB, so nothing was stored.",
    "Send a path or a link to it instead.",
  )
}

/** Throws unless the message can be stored and sent exactly as it is. */
export function checkMessage({ channel, id, body }: Pick<NewMessage, "channel" | "id" | "body">): void {
  if (!isName(channel)) {
    throw new StopgapError(`"${shortened(channel, 40)}" cannot be a channel.`, `A name has ${NAME_RULE}.`)
  }
  if (id === "" || id.length > LONGEST_ID || /[\p{Cc}\p{Cs}]/u.test(id)) {
    throw new StopgapError(
      `A message id must be one line of 1 to ${LONGEST_ID} characters.`,
      "Name the message after what it answers, such as reply-1042.",
    )
  }
  if (Buffer.byteLength(body) > LARGEST_BODY_BYTES) throw bodyTooLarge()
  if (body.includes("\0")) {
    throw new StopgapError(
      "The body holds a NUL byte, so nothing was stored.",
      "Encode binary data as base64.",
    )
  }
}
