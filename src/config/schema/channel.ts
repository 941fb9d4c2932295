import * as z from "zod"
import type { ChannelTarget } from "../../core/plan/channel.ts"
import { camelKeys, command, kindOf, positiveDuration, text, was } from "./values.ts"

const KINDS = ["command", "webhook"] as const

export const channel = z
  .strictObject({
    was,
    timeout: positiveDuration.optional(),
    command: command.optional(),
    webhook: text.optional(),
    secret: text.optional(),
  })
  .transform((entry, context) => {
    const kind = kindOf(entry, KINDS, context)
    const options = camelKeys(entry)
    return kind ? ({ ...options, kind } as typeof options & ChannelTarget) : z.NEVER
  })
