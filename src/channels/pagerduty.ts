// https://developer.pagerduty.com/docs/events-api-v2-overview
import { shortHash } from "../core/hash.ts"
import { headline, type Message, severityOf } from "../core/message.ts"
import { isoTime } from "../core/time.ts"
import { shortened } from "../core/words.ts"
import { hostName } from "../host/machine.ts"
import type { Channel } from "./port.ts"
import { deliveryOf, postJson } from "./post.ts"
import { fitted } from "./text.ts"

const API = "https://events.pagerduty.com/v2/enqueue"
const SUMMARY_LENGTH = 1024
const DEDUP_KEY_LENGTH = 255
/** An event may have 512 KB in all. */
const BODY_BYTES = 480_000

function dedupKey({ id, details: { incident = id } }: Message): string {
  const hash = shortHash(incident)
  const isShort = incident.length <= DEDUP_KEY_LENGTH
  return isShort ? incident : shortened(incident, DEDUP_KEY_LENGTH - hash.length) + hash
}

function action(message: Message): object {
  if (message.details.recovery) return { event_action: "resolve" }
  const body = fitted(message.body, (text) => Buffer.byteLength(JSON.stringify(text)) <= BODY_BYTES)
  return {
    event_action: "trigger",
    client: "Stopgap",
    payload: {
      summary: shortened(headline(message), SUMMARY_LENGTH),
      source: hostName(),
      severity: severityOf(message),
      timestamp: isoTime(message.createdAt),
      custom_details: { body },
    },
  }
}

const pagerduty: Channel<"pagerduty"> = async (target, message, attempt) => {
  const event = {
    routing_key: attempt.expand(target.pagerduty),
    dedup_key: dedupKey(message),
    ...action(message),
  }
  const reply = await postJson(attempt.expand(target.url ?? API), event, attempt)
  // A wrong key also gets a 400.
  return deliveryOf(reply, attempt, { isCondemned: reply.status === 400 && !/routing.key/i.test(reply.body) })
}

export default pagerduty
