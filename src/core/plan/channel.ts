import type { Json } from "../body-template.ts"
import { own } from "../names.ts"
import type { Duration } from "../time.ts"
import type { Command, Template } from "./common.ts"

/** Each kind's keys. The first is named after the kind, and decides it. */
interface Targets {
  command: { command: Command }
  webhook: {
    webhook: Template
    secret?: Template
    method?: string
    headers?: Readonly<Record<string, Template>>
    body?: Json
  }
  ntfy: { ntfy: Template; token?: Template }
  slack: { slack: Template }
  discord: { discord: Template }
  telegram: { telegram: Template; chat: Template; url?: Template }
  email: { email: readonly Template[]; smtp: Template; from?: Template; user?: Template; password?: Template }
  pagerduty: { pagerduty: Template; url?: Template }
  apprise: { apprise: Template; tag?: string }
}

export type ChannelKind = keyof Targets

export type ChannelTarget<Kind extends ChannelKind = ChannelKind> = {
  [Each in Kind]: Readonly<{ kind: Each } & Targets[Each]>
}[Kind]

export type ChannelPlan = ChannelTarget & {
  readonly name: string
  readonly was: readonly string[]
  readonly timeout?: Duration
}

/** The channel that has this name, or once had it. */
export function channelCalled(
  channels: Readonly<Record<string, ChannelPlan>>,
  name: string,
): ChannelPlan | undefined {
  return own(channels, name) ?? Object.values(channels).find(({ was }) => was.includes(name))
}
