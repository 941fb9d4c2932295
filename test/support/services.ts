// Stand-ins for the services that channels talk to. Each enforces its service's documented limits and answers in its words.
import { Webhook } from "standardwebhooks"
import { httpServer, type Received } from "./http-server.ts"
import { SMTP_LOGIN, smtpServer } from "./smtp-server.ts"

export const TOKEN = "t0ken-that-must-not-leak"
export const SIGNING_SECRET = `whsec_${Buffer.from("a key of at least 24 bytes").toString("base64")}`

/** `busy` asks for 7 seconds' wait where the service can; `condemning` blames the message; `silent` never answers. */
export type Mood = "well" | "busy" | "unauthorised" | "condemning" | "silent"

export interface Service {
  /** The channel, as a config would write it. */
  config: Record<string, unknown>
  /** The text of each accepted message. */
  texts(): string[]
  setMood(mood: Mood): void
  close(): Promise<unknown>
}

type Reply = [status: number, body?: unknown, headers?: Record<string, string>]

interface Behaviour {
  config(url: string): Record<string, unknown>
  /** The text of a valid request, or else the service's refusal. */
  read(request: Received): string | Reply
  replies: Record<Exclude<Mood, "silent">, Reply>
}

const WAIT = { "retry-after": "7" }
const bytes = (text: string) => Buffer.byteLength(text)
const lines = (...parts: (string | undefined)[]) => parts.filter(Boolean).join("\n")

const BEHAVIOURS = {
  webhook: {
    config: (url) => ({ webhook: `${url}/in/${TOKEN}`, secret: SIGNING_SECRET }),
    read({ body, headers }) {
      const signed = new Webhook(SIGNING_SECRET).sign(
        String(headers["webhook-id"]),
        new Date(Number(headers["webhook-timestamp"]) * 1000),
        body,
      )
      return signed === headers["webhook-signature"] ? body : [401]
    },
    replies: {
      well: [204],
      busy: [429, "", WAIT],
      unauthorised: [401, `Cannot POST /in/${TOKEN}`],
      condemning: [422],
    },
  },
  ntfy: {
    config: (url) => ({ ntfy: `${url}/alerts`, token: TOKEN }),
    read({ path, body, headers }) {
      const { topic, title, message } = JSON.parse(body)
      if (headers.authorization !== `Bearer ${TOKEN}`) return [403]
      if (path !== "/" || topic !== "alerts") return [400, { code: 40009 }]
      if (bytes(body) > 8192) return [413, { code: 41303 }]
      return bytes(message) >= 4096 ? [400, { code: 40014 }] : lines(title, message)
    },
    replies: {
      well: [200, { event: "message" }],
      busy: [429, { code: 42901, error: "limit reached: too many requests" }],
      unauthorised: [403, { code: 40301, error: "forbidden" }],
      condemning: [413, { code: 41303, error: "JSON body too large" }],
    },
  },
  slack: {
    config: (url) => ({ slack: `${url}/services/T0/B0/${TOKEN}` }),
    read({ body }) {
      const { blocks } = JSON.parse(body)
      const isValid = ({ type, text: { text } }) => text && text.length <= (type === "header" ? 150 : 3000)
      return blocks.every(isValid) ? lines(...blocks.map(({ text }) => text.text)) : [400, "invalid_blocks"]
    },
    replies: {
      well: [200, "ok"],
      busy: [429, "rate_limited", WAIT],
      unauthorised: [403, "invalid_token"],
      condemning: [400, "invalid_payload"],
    },
  },
  discord: {
    config: (url) => ({ discord: `${url}/api/webhooks/1/${TOKEN}?thread_id=2` }),
    read({ path, body }) {
      const { content } = JSON.parse(body)
      if (!path.endsWith("?thread_id=2&wait=true")) return [204] // Not saved, and not said.
      if (!content.trim()) return [400, { code: 50006 }]
      return content.length > 2000 ? [400, { code: 50035, errors: { content: {} } }] : content
    },
    replies: {
      well: [200, { id: "1" }],
      busy: [429, { retry_after: 7.0, global: false }, { "retry-after": "8" }],
      unauthorised: [401, { code: 50027, message: "Invalid Webhook Token" }],
      condemning: [400, { code: 50035, errors: { content: {} } }],
    },
  },
  telegram: {
    config: (url) => ({ telegram: `12:${TOKEN}`, chat: -100, url }),
    read({ path, body }) {
      const { chat_id, text } = JSON.parse(body)
      if (path !== `/bot12:${TOKEN}/sendMessage`) return [404]
      if (String(chat_id) === "-7") return [400, { ok: false, parameters: { migrate_to_chat_id: -100 } }]
      if (String(chat_id) !== "-100") return [400, { description: "Bad Request: chat not found" }]
      if (!text.trim()) return [400, { description: "Bad Request: message text is empty" }]
      return text.length > 4096 ? [400, { description: "Bad Request: message is too long" }] : text
    },
    replies: {
      well: [200, { ok: true }],
      busy: [429, { ok: false, parameters: { retry_after: 7 } }],
      unauthorised: [400, { ok: false, description: "Bad Request: chat not found" }],
      condemning: [400, { ok: false, description: "Bad Request: message is too long" }],
    },
  },
  pagerduty: {
    config: (url) => ({ pagerduty: TOKEN, url: `${url}/v2/enqueue` }),
    read({ body }) {
      const { routing_key, dedup_key, event_action, payload } = JSON.parse(body)
      if (routing_key !== TOKEN) return [400, "Invalid routing key"]
      if (bytes(body) > 512_000 || dedup_key.length > 255) return [400]
      if (event_action === "resolve") return "resolved"
      const { summary, source, severity, custom_details } = payload
      const isValid =
        summary && summary.length <= 1024 && source && /^(critical|error|warning|info)$/.test(severity)
      return isValid ? lines(summary, custom_details.body) : [400]
    },
    replies: {
      well: [202, { status: "success" }],
      busy: [429],
      unauthorised: [400, "Invalid routing key"],
      condemning: [400, { status: "invalid event", message: "Event object is invalid" }],
    },
  },
  apprise: {
    config: (url) => ({ apprise: `${url}/notify/${TOKEN}`, tag: "ops" }),
    read(request) {
      const { title, body, type, tag } = JSON.parse(request.body)
      if (bytes(request.body) > 3 * 2 ** 20) return [431]
      if (tag !== "ops") return [424]
      return body && /^(info|success|warning|failure)$/.test(type) ? lines(title, body) : [400]
    },
    replies: { well: [200], busy: [424], unauthorised: [204], condemning: [431] },
  },
} satisfies Record<string, Behaviour>

export async function httpService(kind: keyof typeof BEHAVIOURS) {
  const { config, read, replies }: Behaviour = BEHAVIOURS[kind]
  const texts: string[] = []
  let mood: Mood = "well"
  const server = await httpServer((request, response) => {
    if (mood === "silent") return
    const result = mood === "well" ? read(request) : replies[mood]
    if (typeof result === "string") texts.push(result)
    const [status, body = "", headers] = typeof result === "string" ? replies.well : result
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body))
  })
  return {
    config: config(server.url),
    texts: () => texts,
    setMood(next: Mood) {
      mood = next
    },
    close: server.close,
    requests: server.requests,
    payloads: () => server.requests.map(({ body }) => JSON.parse(body)),
  }
}

export async function emailService() {
  const server = await smtpServer()
  const refusals = {
    well: undefined,
    busy: { stage: "data", code: 451 },
    unauthorised: { stage: "login", code: 535 },
    condemning: { stage: "data", code: 554 },
    silent: { stage: "data" },
  } as const
  return {
    config: { email: ["ops@example.com", "owner@example.com"], smtp: server.url, ...SMTP_LOGIN },
    texts: () => server.mails.map(({ subject, text }) => lines(subject, text)),
    setMood(mood: Mood) {
      server.refuse = refusals[mood]
    },
    close: server.close,
    server,
  }
}

export const SERVICES: Record<string, () => Promise<Service>> = {
  ...Object.fromEntries(Object.keys(BEHAVIOURS).map((kind) => [kind, () => httpService(kind as never)])),
  email: emailService,
}
