// https://github.com/caronc/apprise-api#api-details
import { type Severity, severityOf } from "../core/message.ts"
import type { Channel } from "./port.ts"
import { deliveryOf, postJson } from "./post.ts"
import { fitted, orId, withoutMentions } from "./text.ts"

/** A request may have 3 MB in all. */
const BODY_BYTES = 2_900_000
const TOO_LARGE = 431
const NOTHING_SENT = 204

const TYPES: Readonly<Record<Severity, string>> = {
  critical: "failure",
  error: "failure",
  warning: "warning",
  info: "info",
}

const apprise: Channel<"apprise"> = async (target, message, attempt) => {
  const { title, recovery } = message.details
  // Apprise passes text on to chat services, whose mentions it leaves live.
  const body = withoutMentions(orId(message.body, message))
  const payload = {
    title: title && withoutMentions(title),
    body: fitted(body, (text) => Buffer.byteLength(JSON.stringify(text)) <= BODY_BYTES),
    type: recovery ? "success" : TYPES[severityOf(message)],
    format: "text",
    tag: target.tag,
  }
  const reply = await postJson(attempt.expand(target.apprise), payload, attempt)
  if (reply.status === NOTHING_SENT) {
    return {
      state: "pending",
      problem: "Apprise sent nothing: it has no valid target under this key. Add one.",
    }
  }
  return deliveryOf(reply, attempt, {
    isAccepted: reply.status === 200,
    isCondemned: reply.status === TOO_LARGE,
  })
}

export default apprise
