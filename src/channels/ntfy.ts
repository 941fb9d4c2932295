// https://docs.ntfy.sh/publish/#publish-as-json
import { StopgapError } from "../core/errors.ts"
import { type Severity, severityOf } from "../core/message.ts"
import { shortened } from "../core/words.ts"
import { parseHttpUrl } from "../host/http.ts"
import type { Channel } from "./port.ts"
import { deliveryOf, postJson } from "./post.ts"
import { fitted, orId } from "./text.ts"

/** From this size on, a message becomes an attachment. */
const MESSAGE_BYTES = 4096
const REQUEST_BYTES = 2 * MESSAGE_BYTES
const TITLE_LENGTH = 200

const PRIORITIES: Readonly<Record<Severity, number>> = { critical: 5, error: 4, warning: 3, info: 3 }

/** JSON is published to the server's root, with the topic inside. */
function rootAndTopic(address: string): { root: string; topic: string } {
  const url = parseHttpUrl(address)
  const [, path, topic] = /^(.*\/)([^/]+)\/*$/.exec(url.pathname) ?? []
  if (!path || !topic)
    throw new StopgapError("The ntfy URL names no topic.", "Add one: https://ntfy.sh/TOPIC.")
  url.pathname = path
  return { root: url.href, topic }
}

const ntfy: Channel<"ntfy"> = async (target, message, attempt) => {
  const { root, topic } = rootAndTopic(attempt.expand(target.ntfy))
  const { title } = message.details
  const payload = (text: string): object => ({
    topic,
    title: title && shortened(title, TITLE_LENGTH),
    message: text,
    priority: PRIORITIES[severityOf(message)],
  })
  const fits = (text: string): boolean =>
    Buffer.byteLength(text) < MESSAGE_BYTES &&
    Buffer.byteLength(JSON.stringify(payload(text))) < REQUEST_BYTES
  const headers = target.token ? { authorization: `Bearer ${attempt.expand(target.token)}` } : undefined
  const reply = await postJson(root, payload(fitted(orId(message.body, message), fits)), attempt, headers)
  // For a message within the limits, a 400 is about the topic.
  return deliveryOf(reply, attempt, { isCondemned: false })
}

export default ntfy
