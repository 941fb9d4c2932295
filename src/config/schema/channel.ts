import * as z from "zod"
import { type Json, TEMPLATE_FIELDS, unknownFields } from "../../core/body-template.ts"
import { suggestion } from "../../core/names.ts"
import type { ChannelKind, ChannelTarget } from "../../core/plan/channel.ts"
import { listed } from "../../core/words.ts"
import { choice, command, kindOf, list, parsedText, positiveDuration, text, was } from "./values.ts"

const bodyTemplate = z
  .union([
    z.record(z.string(), z.unknown()),
    z.array(z.unknown()),
    parsedText((written): unknown => JSON.parse(written), 'JSON, with each "{{field}}" inside quotes'),
  ])
  .transform((template) => template as Json)
  .superRefine((template, context) => {
    for (const field of unknownFields(template)) {
      context.addIssue(`has no field {{${field}}}. ${suggestion(field, TEMPLATE_FIELDS)}`)
    }
  })

const targets = {
  command: command.describe("A command that is given the body on stdin."),
  webhook: text.describe("A URL that the message is posted to."),
  ntfy: text.describe("The URL of an ntfy topic."),
  slack: text.describe("The URL of a Slack incoming webhook."),
  discord: text.describe("The URL of a Discord webhook."),
  telegram: text.describe("A Telegram bot's token."),
  email: list(text).describe("The addresses to write to."),
  pagerduty: text.describe("A PagerDuty Events v2 integration key."),
  apprise: text.describe("The /notify/KEY URL of an Apprise API server."),
} satisfies Record<ChannelKind, z.ZodType>

const options = {
  secret: text.describe("webhook: signs each request, as Standard Webhooks specifies."),
  method: choice(["post", "put", "patch"]).describe("webhook: default post."),
  headers: z.record(z.string(), text).describe("webhook: further request headers."),
  body: bodyTemplate.describe("webhook: JSON to send, with {{body}} and other fields inside its strings."),
  token: text.describe("ntfy: an access token."),
  chat: text.describe("telegram: the chat's id, or @name."),
  url: text.describe("telegram, pagerduty: another address for the API."),
  smtp: text.describe("email: the server, as smtp://host:587 or smtps://host:465."),
  from: text.describe("email: the sender. Default: the first recipient."),
  user: text.describe("email: the name to log in with."),
  password: text.describe("email: the password to log in with."),
  tag: text.describe("apprise: notify only the targets with this tag."),
}
type Option = keyof typeof options

const OPTIONS_OF: Readonly<Record<ChannelKind, { needs?: Option[]; takes?: Option[] }>> = {
  command: {},
  webhook: { takes: ["secret", "method", "headers", "body"] },
  ntfy: { takes: ["token"] },
  slack: {},
  discord: {},
  telegram: { needs: ["chat"], takes: ["url"] },
  email: { needs: ["smtp"], takes: ["from", "user", "password"] },
  pagerduty: { takes: ["url"] },
  apprise: { takes: ["tag"] },
}

function checkOptions(
  kind: ChannelKind,
  entry: Partial<Record<Option, unknown>>,
  context: z.RefinementCtx,
): void {
  const { needs = [], takes = [] } = OPTIONS_OF[kind]
  const allowed = [...needs, ...takes]
  for (const option of Object.keys(options) as Option[]) {
    const isSet = entry[option] !== undefined
    const say = (message: string): void => context.addIssue({ code: "custom", path: [option], message })
    if (isSet && !allowed.includes(option))
      say(`does not apply to ${kind}, which takes ${listed([...allowed, "timeout"])}`)
    if (!isSet && needs.includes(option)) say(`is missing; ${kind} needs it`)
  }
}

export const channel = z
  .strictObject({ ...targets, ...options, timeout: positiveDuration.describe("The limit on one attempt.") })
  .partial()
  .extend({ was })
  .transform((entry, context) => {
    const kind = kindOf(entry, Object.keys(targets) as ChannelKind[], context)
    if (!kind) return z.NEVER
    checkOptions(kind, entry, context)
    return { ...entry, kind } as typeof entry & ChannelTarget
  })
