// https://api.slack.com/messaging/webhooks
import { headline } from "../core/message.ts"
import type { Channel } from "./port.ts"
import { deliveryOf, postJson } from "./post.ts"
import { escapedWithin, orId } from "./text.ts"

const HEADER_LENGTH = 150
const SECTION_LENGTH = 3000
const CONDEMNING_ERRORS = /^(invalid_payload|invalid_blocks(_format)?|no_text|too_many_attachments)\b/

/** These three are all that Slack takes for control characters, so this also disarms `<!channel>`. */
function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
}

function block(type: "header" | "section", text: string, most: number): object {
  return { type, text: { type: "plain_text", text: escapedWithin(text, most, escaped), emoji: false } }
}

const slack: Channel<"slack"> = async (target, message, attempt) => {
  const { title } = message.details
  const payload = {
    // Shown where blocks are not, as in a phone's notification.
    text: escapedWithin(headline(message), SECTION_LENGTH, escaped),
    mrkdwn: false,
    blocks: [
      ...(title ? [block("header", title, HEADER_LENGTH)] : []),
      block("section", orId(message.body, message), SECTION_LENGTH),
    ],
  }
  const reply = await postJson(attempt.expand(target.slack), payload, attempt)
  return deliveryOf(reply, attempt, {
    isCondemned: reply.status === 400 && CONDEMNING_ERRORS.test(reply.body),
  })
}

export default slack
