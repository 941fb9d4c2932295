import type { Delivery } from "../core/delivery.ts"
import type { Message } from "../core/message.ts"
import type { ChannelKind, ChannelTarget } from "../core/plan/channel.ts"
import type { Template } from "../core/plan/common.ts"
import type { Duration, Instant } from "../core/time.ts"
import type { Environment } from "../host/paths.ts"

/** What one attempt may use. */
export interface Attempt {
  readonly now: Instant
  readonly timeout: Duration
  readonly signal?: AbortSignal
  /** Where a command starts. */
  readonly dir: string
  environment(): Environment
  expand(template: Template): string
}

/** Makes one attempt. Throwing leaves the message pending, with the error as its problem. */
export type Channel<Kind extends ChannelKind> = (
  target: ChannelTarget<Kind>,
  message: Message,
  attempt: Attempt,
) => Promise<Delivery>
