import { sendThrough } from "../channels/registry.ts"
import type { Delivery } from "../core/delivery.ts"
import { explain } from "../core/errors.ts"
import { newId } from "../core/ids.ts"
import type { Message } from "../core/message.ts"
import { named, UnknownName } from "../core/names.ts"
import { type ChannelPlan, channelCalled } from "../core/plan/channel.ts"
import type { Redact } from "../core/redaction.ts"
import { type Duration, MINUTE, SECOND } from "../core/time.ts"
import { asSentence, shortened } from "../core/words.ts"
import { hostName } from "../host/machine.ts"
import type { Setting } from "../project.ts"
import { outsideRunEnvironment } from "./environment.ts"

const PROBLEM_LENGTH = 400

export function timeoutOf(channel: ChannelPlan | undefined): Duration {
  return channel?.timeout ?? (channel?.kind === "command" ? MINUTE : 15 * SECOND)
}

function tryChannel(setting: Setting, message: Message, signal?: AbortSignal): Promise<Delivery> {
  const { plan, secrets, clock } = setting
  const channel = channelCalled(plan.channels, message.channel)
  if (!channel) return Promise.reject(new UnknownName("channel", message.channel, Object.keys(plan.channels)))
  return sendThrough(channel, message, {
    now: clock(),
    timeout: timeoutOf(channel),
    signal,
    dir: plan.dir,
    environment: () => outsideRunEnvironment(setting),
    expand: secrets.expand,
  })
}

/** Tries once, and never throws. A problem comes back as one short line without secrets. */
export async function attempt(
  setting: Setting,
  message: Message,
  redact: Redact,
  signal?: AbortSignal,
): Promise<Delivery> {
  // The body was redacted when it was stored, but perhaps by a process that knew fewer secrets.
  const delivery = await tryChannel(setting, { ...message, body: redact(message.body) }, signal).catch(
    (error): Delivery => ({ state: "pending", problem: explain(error) }),
  )
  if (delivery.state === "delivered") return delivery
  const line = redact(delivery.problem).replace(/[\s\p{Cc}]+/gu, " ")
  return { ...delivery, problem: asSentence(shortened(line.trim(), PROBLEM_LENGTH)) }
}

/** Sends a message that is never stored, past any that wait, to show whether the channel works now. */
export function testChannel(setting: Setting, name: string, body?: string): Promise<Delivery> {
  const { plan, secrets, clock } = setting
  const message: Message = {
    channel: named("channel", plan.channels, name).name,
    id: `test-${newId(clock())}`,
    kind: "notice",
    body: body ?? `This is a test of channel ${name}, from project ${plan.project} on ${hostName()}.`,
    details: { title: "Stopgap test", severity: "info" },
    createdAt: clock(),
  }
  return attempt(setting, message, secrets.redactor())
}
