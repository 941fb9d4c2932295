import type { Duration } from "../time.ts"
import type { Command, Template } from "./common.ts"

export type ChannelTarget =
  | { readonly kind: "command"; readonly command: Command }
  | { readonly kind: "webhook"; readonly webhook: Template; readonly secret?: Template }

export type ChannelPlan = ChannelTarget & {
  readonly name: string
  readonly was: readonly string[]
  readonly timeout?: Duration
}
