import type { Delivery } from "../core/delivery.ts"
import type { Message } from "../core/message.ts"
import type { ChannelKind, ChannelTarget } from "../core/plan/channel.ts"
import type { Attempt, Channel } from "./port.ts"

const CHANNELS: { readonly [Kind in ChannelKind]: () => Promise<{ default: Channel<Kind> }> } = {
  command: () => import("./command.ts"),
  webhook: () => import("./webhook.ts"),
  ntfy: () => import("./ntfy.ts"),
  slack: () => import("./slack.ts"),
  discord: () => import("./discord.ts"),
  telegram: () => import("./telegram.ts"),
  email: () => import("./email.ts"),
  pagerduty: () => import("./pagerduty.ts"),
  apprise: () => import("./apprise.ts"),
}

export async function sendThrough<Kind extends ChannelKind>(
  target: ChannelTarget<Kind>,
  message: Message,
  attempt: Attempt,
): Promise<Delivery> {
  const kind: Kind = target.kind
  const { default: channel } = await CHANNELS[kind]()
  return channel(target, message, attempt)
}
