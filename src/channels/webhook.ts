// https://github.com/standard-webhooks/standard-webhooks/blob/main/spec/standard-webhooks.md
import { fillTemplate, type Json } from "../core/body-template.ts"
import { type Message, severityOf } from "../core/message.ts"
import { isoTime, SECOND } from "../core/time.ts"
import type { Channel } from "./port.ts"
import { deliveryOf, post } from "./post.ts"
import { headerSafe } from "./text.ts"

const JSON_TYPE = "application/json"
const CONDEMNING_STATUSES = [400, 415, 422]

function isJsonDocument(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object"
  } catch {
    return false
  }
}

/** A notice travels in the envelope that Standard Webhooks recommends. Any other body is the request's own. */
function defaultBody(message: Message): string {
  if (message.kind !== "notice") return message.body
  const { id, body, details, createdAt } = message
  return JSON.stringify({
    type: details.recovery ? "stopgap.recovery" : "stopgap.notice",
    timestamp: isoTime(createdAt),
    data: { id, ...details, severity: severityOf(message), body },
  })
}

function encoded(filled: Json, contentType = JSON_TYPE): string {
  if (!contentType.includes("x-www-form-urlencoded")) return JSON.stringify(filled)
  const asText = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value))
  return String(new URLSearchParams(Object.entries(filled ?? {}).map(([key, value]) => [key, asText(value)])))
}

/** One signature for each secret, so that a receiver can move from an old one to a new one. */
async function signatures(secrets: string, content: string): Promise<string> {
  const { createHmac } = await import("node:crypto")
  const isRotating = secrets.startsWith("whsec_")
  const keys = isRotating
    ? secrets.split(/\s+/).map((secret) => Buffer.from(secret.replace("whsec_", ""), "base64"))
    : [secrets]
  return keys.map((key) => `v1,${createHmac("sha256", key).update(content).digest("base64")}`).join(" ")
}

const webhook: Channel<"webhook"> = async (target, message, attempt) => {
  const { expand, now } = attempt
  const url = expand(target.webhook)
  const own = Object.fromEntries(
    Object.entries(target.headers ?? {}).map(([name, value]) => [name.toLowerCase(), expand(value)]),
  )
  const body =
    target.body === undefined
      ? defaultBody(message)
      : encoded(fillTemplate(target.body, message, expand), own["content-type"])
  const id = headerSafe(message.id)
  const timestamp = String(Math.floor(now / SECOND))
  // Full stops divide what is signed, so the specification allows none in an id.
  const signedId = id.replaceAll(".", "%2E")
  const headers = {
    "content-type": isJsonDocument(body) ? JSON_TYPE : "text/plain; charset=utf-8",
    ...own,
    "idempotency-key": id,
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    ...(target.secret && {
      "webhook-id": signedId,
      "webhook-signature": await signatures(expand(target.secret), `${signedId}.${timestamp}.${body}`),
    }),
  }
  const reply = await post({ url, method: target.method?.toUpperCase(), headers, body }, attempt)
  return deliveryOf(reply, attempt, { isCondemned: CONDEMNING_STATUSES.includes(reply.status) })
}

export default webhook
