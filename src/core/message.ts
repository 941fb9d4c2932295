/** A message as it enters the outbox. The id is the contract: a channel never queues one twice. */
export interface NewMessage {
  readonly channel: string
  readonly id: string
  readonly kind: "send" | "wake" | "notice"
  readonly body: string
  /** What a channel can use beyond the body, such as a notice's title. */
  readonly details?: Readonly<Record<string, unknown>>
}
