import { tmpdir } from "node:os"
import fc from "fast-check"
import { Webhook } from "standardwebhooks"
import { describe, expect, test } from "vitest"
import { httpServer } from "../../test/support/http-server.ts"
import { emailService, httpService, SERVICES, SIGNING_SECRET, TOKEN } from "../../test/support/services.ts"
import { planFromObject } from "../config/parse.ts"
import { LARGEST_BODY_BYTES, type Message } from "../core/message.ts"
import { settingOf } from "../open.ts"
import { attempt } from "../outbox/attempt.ts"
import { executeUrl } from "./discord.ts"
import { fitted } from "./text.ts"

const NOTICE: Message = {
  channel: "out",
  id: "notice-1",
  kind: "notice",
  body: "Grüße: 0 rows 🙈",
  details: { title: "backup failed", incident: "backup/failed/1" },
  createdAt: Date.parse("2026-08-03T07:00:00Z"),
}

function deliver(config: object, message: Partial<Message> = {}, signal?: AbortSignal) {
  const plan = planFromObject({ channels: { out: config } }, { dir: tmpdir(), hostZone: "UTC" })
  const setting = settingOf(plan, { env: { PATH: process.env.PATH, API_KEY: "key-from-env" } })
  return attempt(setting, { ...NOTICE, ...message }, setting.secrets.redactor(), signal)
}

describe.each(Object.entries(SERVICES))("the %s channel", (_, start) => {
  test("delivers title and body", async () => {
    const service = await start()
    expect(await deliver(service.config)).toEqual({ state: "delivered" })
    expect(service.texts()).toEqual([expect.stringMatching(/backup failed.*Grüße: 0 rows 🙈/s)])
  })

  test("delivers an empty body", async () => {
    const service = await start()
    expect(await deliver(service.config, { kind: "send", body: "", details: {} })).toEqual({
      state: "delivered",
    })
    expect(service.texts()).toHaveLength(1)
  })

  test.each(["x", "🙈", "<*", "\u0001", " @a"])(
    "delivers both ends of the largest body of %j",
    async (filler) => {
      const service = await start()
      const body = `START${filler.repeat((LARGEST_BODY_BYTES - 8) / Buffer.byteLength(filler))}END`
      const details = { title: filler.repeat(500), incident: "i".repeat(300) }
      expect(await deliver(service.config, { body, details })).toEqual({ state: "delivered" })
      const [text] = service.texts()
      expect([text.includes("END"), text.isWellFormed()]).toEqual([true, true])
    },
  )

  test.each([
    ["busy", "pending"],
    ["unauthorised", "pending"],
    ["condemning", "rejected"],
  ] as const)("a service that is %s leaves the message %s", async (mood, state) => {
    const service = await start()
    service.setMood(mood)
    const delivery = await deliver(service.config)
    expect(delivery).toMatchObject({ state, problem: expect.any(String) })
    expect(JSON.stringify(delivery)).not.toContain(TOKEN)
  })

  test("a service that is down leaves the message pending", async () => {
    const service = await start()
    await service.close()
    expect(await deliver(service.config)).toMatchObject({
      state: "pending",
      problem: expect.stringMatching(/refused/i),
    })
  })

  test("no answer leaves the message pending, at the timeout or on a signal", async () => {
    const service = await start()
    service.setMood("silent")
    const late = await deliver({ ...service.config, timeout: "100ms" })
    expect(late).toMatchObject({ state: "pending", problem: expect.stringContaining("within 100ms") })
    const stopped = await deliver({ ...service.config, timeout: "1h" }, {}, AbortSignal.timeout(50))
    expect(stopped.state).toBe("pending")
  })
})

test.each(["webhook", "slack", "discord", "telegram"] as const)(
  "%s heeds the wait that is asked for",
  async (kind) => {
    const service = await httpService(kind)
    service.setMood("busy")
    expect(await deliver(service.config)).toMatchObject({ retryAfter: 7000 })
  },
)

describe("mentions and markup stay text", () => {
  const body = "@everyone <!channel> <@U1> *bold* [a](b) & me@example.com https://example.com/a_b"
  const payloadOf = async (kind: Parameters<typeof httpService>[0]) => {
    const service = await httpService(kind)
    await deliver(service.config, { body, details: {} })
    return service.payloads()[0]
  }

  test("slack", async () => {
    const text =
      "@everyone &lt;!channel&gt; &lt;@U1&gt; *bold* [a](b) &amp; me@example.com https://example.com/a_b"
    expect(await payloadOf("slack")).toMatchObject({
      text,
      mrkdwn: false,
      blocks: [{ text: { type: "plain_text", text } }],
    })
  })

  test("discord", async () => {
    expect(await payloadOf("discord")).toMatchObject({
      content: String.raw`@everyone \<!channel\> \<@U1\> \*bold\* \[a\](b) & me@example.com https://example.com/a_b`,
      allowed_mentions: { parse: [] },
    })
  })

  test.each([
    ["telegram", "text"],
    ["apprise", "body"],
  ] as const)("%s", async (kind, field) => {
    const payload = await payloadOf(kind)
    expect(payload[field].replaceAll("\u2060", "|")).toBe(
      "@|everyone <|!channel> <@|U1> *bold* [a](b) & me@example.com https://example.com/a_b",
    )
    expect(payload.parse_mode).toBeUndefined()
  })

  test("email", async () => {
    const { config, server } = await emailService()
    await deliver(config, { details: { title: "Hello\r\nBcc: third@example.com" } })
    expect(server.mails).toMatchObject([
      { subject: "Hello Bcc: third@example.com", recipients: ["ops@example.com", "owner@example.com"] },
    ])
  })
})

describe("webhook", () => {
  const sent = async (options: object, message: Partial<Message>) => {
    const server = await httpServer()
    await deliver({ webhook: server.url, ...options }, message)
    return server.requests[0]
  }

  test("the reference library verifies its signature, under an old and a new secret", async () => {
    const newer = `whsec_${Buffer.from("the key that replaces the other").toString("base64")}`
    const { body, headers } = await sent({ secret: `${SIGNING_SECRET} ${newer}` }, {})
    for (const secret of [SIGNING_SECRET, newer]) {
      expect(new Webhook(secret).verify(body, headers as never)).toEqual({
        type: "stopgap.notice",
        timestamp: "2026-08-03T07:00:00.000Z",
        data: { id: "notice-1", ...NOTICE.details, severity: "error", body: NOTICE.body },
      })
    }
  })

  test("a signed id has no full stop", async () => {
    const { body, headers } = await sent({ secret: SIGNING_SECRET }, { id: "task-1.10" })
    expect(headers).toMatchObject({ "webhook-id": "task-1%2E10", "idempotency-key": "task-1.10" })
    expect(new Webhook(SIGNING_SECRET).verify(body, headers as never)).toHaveProperty("data.id", "task-1.10")
  })

  test("a secret without the whsec_ prefix is the key itself", async () => {
    const { body, headers } = await sent({ secret: "plain words" }, {})
    expect(new Webhook("plain words", { format: "raw" }).verify(body, headers as never)).toHaveProperty(
      "data",
    )
  })

  test.each([
    ['{ "n": 1.10 }', "application/json"],
    ["just text\n", "text/plain; charset=utf-8"],
  ])("the body %j goes out as it is", async (body, type) => {
    expect(await sent({}, { kind: "send", id: "süß 100%", body })).toMatchObject({
      body,
      headers: { "content-type": type, "idempotency-key": "s%C3%BC%C3%9F 100%25" },
    })
  })

  test("values in a template stay data", async () => {
    const body = '", "admin": true, "x": "{{id}} ${API_KEY} $& \\ &a=b\n'
    const template = { key: "${API_KEY}", posts: [{ text: "{{ id }}: {{body}}" }], silent: false }
    const expected = { key: "key-from-env", posts: [{ text: `notice-1: ${body}` }], silent: false }
    expect(JSON.parse((await sent({ body: template }, { body })).body)).toEqual(expected)
    expect(JSON.parse((await sent({ body: JSON.stringify(template) }, { body })).body)).toEqual(expected)

    const headers = { "Content-Type": "application/x-www-form-urlencoded" }
    const form = await sent({ method: "PUT", headers, body: { text: "{{body}}" } }, { body })
    expect([form.method, ...new URLSearchParams(form.body)]).toEqual(["PUT", ["text", body]])
  })

  test("a redirect is a failure", async () => {
    const server = await httpServer((_, response) => response.writeHead(302, { location: "/login" }).end())
    expect(await deliver({ webhook: server.url })).toMatchObject({ state: "pending" })
    expect(server.requests).toHaveLength(1)
  })

  test("a 200 counts although its body breaks off", async () => {
    const server = await httpServer((_, response) => response.write("o", () => response.destroy()))
    expect(await deliver({ webhook: server.url })).toEqual({ state: "delivered" })
  })
})

test.each([
  ["https://discord.com/api/webhooks/1/t", "https://discord.com/api/v10/webhooks/1/t"],
  ["https://ptb.discordapp.com/api/v6/webhooks/1/t", "https://ptb.discordapp.com/api/v10/webhooks/1/t"],
  ["https://relay.example.com/api/webhooks/1/t", "https://relay.example.com/api/webhooks/1/t"],
])("discord's %s is called as %s", (given, called) => {
  expect(executeUrl(given)).toBe(`${called}?wait=true`)
})

test.each([
  ["telegram", "Bad Request: text is too long", "rejected"],
  ["telegram", "Bad Request: ENTITIES_TOO_LONG", "rejected"],
  ["pagerduty", "Event object is invalid: Length of 'routing_key' is incorrect", "pending"],
])("a 400 from %s that says %j leaves the message %s", async (kind, words, state) => {
  const { url } = await httpServer((_, response) => response.writeHead(400).end(words))
  const chat = kind === "telegram" ? { chat: 1 } : {}
  expect(await deliver({ [kind]: TOKEN, url, ...chat })).toMatchObject({ state })
})

test("telegram follows a group to its new id", async () => {
  const service = await httpService("telegram")
  expect(await deliver({ ...service.config, chat: -7 })).toEqual({ state: "delivered" })
})

test("pagerduty resolves the alert that it triggered", async () => {
  const service = await httpService("pagerduty")
  await deliver(service.config)
  await deliver(service.config, { id: "notice-2", details: { ...NOTICE.details, recovery: true } })
  expect(service.payloads()).toMatchObject([
    { event_action: "trigger", dedup_key: "backup/failed/1" },
    { event_action: "resolve", dedup_key: "backup/failed/1" },
  ])
})

describe("email", () => {
  test("a replay has the same Message-ID", async () => {
    const { config, server } = await emailService()
    for (const id of ["a", "a", "b"]) await deliver(config, { id })
    const [first, replay, other] = server.mails.map(({ messageId }) => messageId)
    expect([replay === first, other === first]).toEqual([true, false])
  })

  test("an unknown recipient is the channel's fault, not the message's", async () => {
    const { config, server } = await emailService()
    server.refuse = { stage: "recipient", code: 550 }
    expect(await deliver(config)).toMatchObject({ state: "pending", problem: expect.stringContaining("550") })
  })

  test("a recipient who is refused is named, although another has the mail", async () => {
    const { config, server } = await emailService()
    const delivery = await deliver({ ...config, email: ["ops@example.com", "nobody@example.com"] })
    expect(delivery).toMatchObject({ state: "rejected", problem: expect.stringContaining("refused nobody@") })
    expect(server.mails).toMatchObject([{ recipients: ["ops@example.com"] }])
  })

  test("smtps on a plain port is named as the cause", async () => {
    const { config } = await emailService()
    const delivery = await deliver({ ...config, smtp: config.smtp.replace("smtp:", "smtps:") })
    expect(delivery).toMatchObject({ problem: expect.stringContaining("does not speak TLS") })
  })

  test("the login may stand in the URL", async () => {
    const { user, password, smtp, email } = (await emailService()).config
    const withLogin = smtp.replace("//", `//${user}:${encodeURIComponent(password)}@`)
    expect(await deliver({ email, smtp: withLogin })).toEqual({ state: "delivered" })
  })
})

test.each([
  ["grep -q 'backup failed' && test $STOPGAP_MESSAGE_ID = notice-1", "delivered"],
  ["exit 1", "pending"],
  ["no-such-program", "pending"],
  ["exit 65", "rejected"],
])("the command %j leaves the message %s", async (command, state) => {
  expect(await deliver({ command })).toMatchObject({ state })
})

test("a command that runs past its timeout leaves the message pending", async () => {
  const delivery = await deliver({ command: "sleep 600", timeout: "50ms" })
  expect(delivery).toEqual({ state: "pending", problem: "Its command timed out after 50ms." })
})

test("cut text fits, wastes little room and splits no character", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: "binary", size: "medium" }),
      fc.integer({ min: 8, max: 150 }),
      (text, most) => {
        const cut = fitted(text, ({ length }) => length <= most)
        expect(cut.length).toBeLessThanOrEqual(most)
        expect(cut.length).toBeGreaterThanOrEqual(Math.min(text.length, most - 4))
        expect(cut.isWellFormed()).toBe(true)
      },
    ),
  )
})
