import fc from "fast-check"
import { expect, test, vi } from "vitest"
import { httpServer } from "../../test/support/http-server.ts"
import { sandbox } from "../../test/support/sandbox.ts"
import { planFromObject } from "../config/parse.ts"
import { DAY, HOUR, MINUTE, SECOND } from "../core/time.ts"
import { undeliveredConcerns } from "../core/undelivered.ts"
import { ownIdentity } from "../host/identity.ts"
import type { Project } from "../project.ts"
import { outboxBacklog } from "../store/backlog.ts"
import { documents } from "../store/documents.ts"
import { messageStates, queueMessages, withdrawMessages } from "../store/messages.ts"
import { deliverDue } from "./deliver.ts"
import { dropMessages, listMessages, pruneMessages } from "./manage.ts"
import { send } from "./send.ts"

/** Channels a and b post to /a and /b of one server. The clock moves only when told to. */
async function outbox() {
  const server = await httpServer()
  const time = { now: Date.parse("2026-08-03T07:00:00Z") }
  const box = sandbox({
    "stopgap.yaml": `channels: { a: { webhook: "${server.url}/a" }, b: { webhook: "${server.url}/b" } }`,
  })
  const project = await box.open(() => time.now)
  return {
    server,
    time,
    project,
    answerWith(status: number, headers = {}) {
      server.answer = (_, response) => response.writeHead(status, headers).end()
    },
    post: (channel: string, id: string, body = id) => send(project, { channel, id, body }),
    queue: (channel: string, ...ids: string[]) =>
      queueMessages(
        project.store,
        ids.map((id) => ({ channel, id, kind: "send", body: id })),
        time.now,
      ),
    received: () => server.requests.map(({ body }) => body),
    concerns: async () => undeliveredConcerns(await outboxBacklog(project.store), time.now),
  }
}

test("through two minutes of failures a message stays pending, with ever longer waits", async () => {
  const { project, time, post, answerWith, received, concerns } = await outbox()
  answerWith(503)
  await post("a", "alert")
  for (let second = 0; second < 120; second++) {
    time.now += SECOND
    await deliverDue(project)
  }
  expect(received().length).toBeOneOf([6, 7])
  expect(await concerns()).toMatchObject([
    { code: "undelivered", sentence: expect.stringContaining("answered 503") },
  ])

  answerWith(200)
  time.now += 10 * MINUTE
  expect(await deliverDue(project)).toEqual({ delivered: 1, pending: 0, rejected: 0 })
  expect(await concerns()).toEqual([])
})

test.each(["600", "Mon, 03 Aug 2026 07:10:00 GMT"])("Retry-After: %s is heeded", async (wait) => {
  const { project, time, post, answerWith, received } = await outbox()
  answerWith(429, { "retry-after": wait })
  await post("a", "1")
  time.now += 10 * MINUTE - 1
  await post("a", "2")
  expect(received()).toEqual(["1"])

  answerWith(200)
  time.now += 1
  await deliverDue(project)
  expect(received()).toEqual(["1", "1", "2"])
})

test("a clock that is set back does not hold a message until it catches up", async () => {
  const { project, time, post, answerWith } = await outbox()
  answerWith(503)
  await post("a", "1")
  answerWith(200)
  time.now -= 30 * DAY
  expect(await deliverDue(project)).toMatchObject({ delivered: 1 })
})

test("a slow channel holds up no other, and a stopped attempt stays due", async () => {
  const { project, server, queue } = await outbox()
  server.answer = ({ path }, response) => path === "/b" && response.end()
  await queue("a", "slow")
  await queue("b", "1", "2")
  const stop = new AbortController()
  const delivery = deliverDue(project, { signal: stop.signal })
  await vi.waitFor(
    async () => expect(await listMessages(project, { state: "delivered" })).toHaveLength(2),
    10_000,
  )
  expect(await deliverDue(project)).toEqual({ delivered: 0, pending: 0, rejected: 0 })

  stop.abort()
  await delivery
  server.answer = (_, response) => response.end()
  expect(await deliverDue(project)).toMatchObject({ delivered: 1 })
})

test("sends that overlap in one process are all delivered, once and in order", async () => {
  const { post, received } = await outbox()
  const ids = Array.from({ length: 30 }, (_, index) => String(index))
  await Promise.all(ids.map((id) => post("a", id)))
  expect(received()).toEqual(ids)
})

test("another host's lease is honoured until it runs out", async () => {
  const { project, time, post } = await outbox()
  const lease = { holder: { ...ownIdentity(), host: "nas" }, token: "t", renewedAt: time.now, lasts: MINUTE }
  await documents("delivery-lease").put(project.store, [["a", lease]])
  expect(await post("a", "1")).toMatchObject({ state: "pending" })
  time.now += MINUTE
  expect(await deliverDue(project)).toMatchObject({ delivered: 1 })
})

test("a message that nothing has tried becomes a concern after ten minutes, in words that do not age", async () => {
  const { time, queue, concerns } = await outbox()
  await queue("a", "1", "2")
  expect(await concerns()).toEqual([])
  for (const wait of [11 * MINUTE, DAY]) {
    time.now += wait
    expect(await concerns()).toMatchObject([
      { sentence: "2 messages are waiting for channel a. Nothing has tried to deliver the oldest." },
    ])
  }
})

test("only pending messages can be withdrawn, and the rest then move up", async () => {
  const { project, time, post, answerWith, received } = await outbox()
  await post("a", "told")
  answerWith(503)
  await post("a", "failure")
  expect(await withdrawMessages(project.store, "a", ["told", "failure"], time.now)).toEqual(["failure"])
  answerWith(200)
  await post("a", "both")
  expect(received()).toEqual(["told", "failure", "both"])
  expect(Object.fromEntries(await messageStates(project.store, "a", ["told", "failure"]))).toEqual({
    told: "delivered",
    failure: "dropped",
  })
})

test("pruning forgets delivered bodies, but no id and nothing undelivered", async () => {
  const { project, time, post, queue, received } = await outbox()
  await post("a", "old")
  await queue("b", "waiting")
  time.now += 91 * DAY
  await post("a", "new")
  expect(await pruneMessages(project)).toBe(1)
  expect((await listMessages(project)).map(({ preview }) => preview)).toEqual([null, "waiting", "new"])
  expect(await post("a", "old", "again")).toMatchObject({ isNew: false, state: "delivered" })
  expect(received()).toEqual(["old", "new"])
})

test("a renamed channel keeps its ids and its order", async () => {
  const { project, server, post, queue, received } = await outbox()
  await post("a", "done")
  await queue("a", "waiting")
  await queue("c", "done", "later")
  const channels = { c: { was: "a", webhook: server.url } }
  const renamed = {
    ...project,
    plan: planFromObject({ channels }, { dir: project.plan.dir, hostZone: "UTC" }),
  }
  expect(await send(renamed, { channel: "a", id: "last", body: "last" })).toMatchObject({ channel: "c" })
  expect(received()).toEqual(["done", "waiting", "later", "last"])
})

test("an id on two channels must be narrowed down before it is dropped", async () => {
  const { project, queue } = await outbox()
  await queue("a", "1")
  await queue("b", "1")
  await expect(dropMessages(project, { ids: ["1"] })).rejects.toThrow('The id "1" is on a and b.')
  expect(await dropMessages(project, { ids: ["1"], channel: "b" })).toEqual([{ channel: "b", id: "1" }])
})

/** The process dies after this many further transactions: nothing that it does from then on reaches the store. */
function dyingAfter(transactions: number, project: Project): Project {
  let left = transactions
  const transaction: Project["store"]["transaction"] = (work) =>
    left-- > 0 ? project.store.transaction(work) : Promise.reject(new Error("killed"))
  return { ...project, store: { ...project.store, transaction } }
}

const sending = fc.record({
  do: fc.constant("send"),
  channel: fc.constantFrom("a", "b"),
  id: fc.nat(6).map(String),
  body: fc.constantFrom("one", "two", "bad"),
})
const step = fc.oneof(
  { arbitrary: sending, weight: 4 },
  fc.record({ do: fc.constant("receiver"), mood: fc.constantFrom("well", "down", "forgetful") }),
  fc.record({ do: fc.constant("wait"), time: fc.constantFrom(SECOND, MINUTE, HOUR, -DAY, 100 * DAY) }),
  fc.record({ do: fc.constant("deliver"), workers: fc.integer({ min: 1, max: 3 }) }),
  fc.record({ do: fc.constant("die"), after: fc.nat(3) }),
)

test("whatever fails or dies, each id arrives with its first body, in order, and nothing is left", async () => {
  const { project, server, time } = await outbox()
  let round = 0
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 25, size: "max" }), async (steps) => {
      const queued = { a: new Map<string, string>(), b: new Map<string, string>() }
      const arrived = { a: [] as string[], b: [] as string[] }
      let mood = "well"
      // Only a lost acknowledgement or a death excuses a second copy.
      let excuses = 0
      server.answer = ({ path, headers, body }, response) => {
        if (mood === "down") return response.writeHead(503).end()
        if (body === "bad") return response.writeHead(422).end()
        arrived[path.slice(1)].push(`${headers["webhook-id"]} ${body}`)
        // A forgetful receiver stores the message, and its acknowledgement is lost.
        if (mood === "forgetful") excuses++
        return response.writeHead(mood === "well" ? 200 : 504).end()
      }
      round++

      for (const next of steps) {
        if (next.do === "receiver") mood = next.mood
        if (next.do === "wait") time.now += next.time
        if (next.do === "die") await deliverDue(dyingAfter(next.after, project)).catch(() => excuses++)
        if (next.do === "deliver") {
          await Promise.all(Array.from({ length: next.workers }, () => deliverDue(project)))
          await pruneMessages(project)
        }
        if (next.do === "send") {
          const id = `${round}-${next.id}`
          const { isNew } = await send(project, { ...next, id })
          expect(isNew).toBe(!queued[next.channel].has(id))
          if (isNew) queued[next.channel].set(id, next.body)
        }
      }

      mood = "well"
      time.now += 1000 * DAY
      await Promise.all([deliverDue(project), deliverDue(project)])
      expect(await listMessages(project, { state: "pending" })).toEqual([])
      for (const channel of ["a", "b"]) {
        const withoutReplays = arrived[channel].filter((copy, index, all) => copy !== all[index - 1])
        const good = [...queued[channel]].filter(([, body]) => body !== "bad")
        expect(withoutReplays).toEqual(good.map(([id, body]) => `${id} ${body}`))
        expect(arrived[channel].length - good.length).toBeLessThanOrEqual(excuses)
      }
    }),
    { numRuns: 100 },
  )
})
