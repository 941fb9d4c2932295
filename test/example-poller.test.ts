import { existsSync } from "node:fs"
import { describe, expect, onTestFinished, test } from "vitest"
import { forumAt } from "../examples/poller/client.mjs"
import { startService } from "../examples/poller/service.mjs"
import { example } from "./support/example.ts"

describe.each([
  { version: "in shell", command: "stopgap run inbox", blocked: 76 },
  { version: "with the library", command: "node poll.mjs", blocked: 1 },
])("the poller example, $version", ({ command, blocked }) => {
  async function poller() {
    const box = example("poller")
    const { url, server } = await startService(0)
    const stopForum = () => server.close().closeAllConnections()
    onTestFinished(stopForum)
    box.write("forum.env", `FORUM_URL=${url}\n`)
    return {
      box,
      stopForum,
      forum: forumAt(url),
      poll: () => box.sh(command),
      runs: async () => (await box.json("runs", "inbox")).runs,
      stamp: () => JSON.parse(box.read("state/inbox.json")),
      codes: async () => (await box.json("check", "inbox")).findings.map(({ code }) => code).sort(),
    }
  }

  test("idle ticks print identical bytes, wake nobody, and still leave a row and a stamp", async () => {
    const { box, poll, runs, stamp } = await poller()
    const first = { ended: await poll(), stamp: stamp() }
    expect(await poll()).toEqual({ ...first.ended, code: 0 })
    expect(stamp()).toMatchObject({ job: "inbox", cursor: null, version: "v1", counts: { posts: 0 } })
    expect(stamp().at > first.stamp.at).toBe(true)
    expect(await runs()).toMatchObject(Array(2).fill({ outcome: "ok", counts: { posts: 0 } }))
    expect((await box.json("outbox")).messages).toEqual([])
    expect(existsSync(box.path("wakes.log"))).toBe(false)
    expect((await box.stopgap("status", "inbox")).stdout).toContain("Answered, with nothing new")
  })

  test("five posts with one time are all handled, over pages of three, and wake the agent once", async () => {
    const { box, forum, poll, stamp } = await poller()
    await forum.post("a", "b", "c", "d", "$(e) \\n")
    await poll()
    await poll()
    await box.stopgap("outbox", "--flush")
    expect((await forum.replies()).map(({ received }) => received)).toEqual([1, 1, 1, 1, 1])
    expect(stamp().cursor).toMatch(/Z\/000005$/)
    expect(box.read("wakes.log")).toBe(
      "Post 000001: a\nPost 000002: b\nPost 000003: c\nPost 000004: d\nPost 000005: $(e) \\n\n",
    )
  })

  test("a reply that was stored but never acknowledged is replayed, and exists once", async () => {
    const { box, forum, poll } = await poller()
    await forum.post("Open on Sunday?")
    await forum.loseNextAnswer()
    expect(await poll()).toMatchObject({ code: 0 })
    await box.stopgap("outbox", "--flush")
    expect(await forum.replies()).toEqual([
      { id: "reply-000001", text: "Thanks for post 000001.", received: 2 },
    ])
    const { messages } = await box.json("outbox", "--channel", "replies")
    expect(messages).toMatchObject([{ id: "reply-000001", state: "delivered" }])
  })

  test("a new rules version blocks it until someone resolves it", async () => {
    const { box, forum, poll, runs, codes } = await poller()
    await forum.post("Before")
    await poll()
    await forum.setRules("v2")
    await forum.post("After")
    expect([(await poll()).code, (await poll()).code]).toEqual([blocked, blocked])
    expect(await forum.replies()).toHaveLength(1)
    expect(await codes()).toEqual(["blocked"])

    await box.stopgap("cursor", "inbox", "--resolve", "keep")
    await poll()
    expect((await runs()).map(({ outcome }) => outcome)).toEqual(["ok", "blocked", "blocked", "ok"])
    expect((await forum.replies()).map(({ received }) => received)).toEqual([1, 1])
    expect(await codes()).toEqual([])
  })

  test("if it dies while blocked, that shows", async () => {
    const { box, forum, poll, codes } = await poller()
    await poll()
    await forum.setRules("v2")
    await poll()
    box.at(box.now() + 10 * 60_000)
    expect(await codes()).toEqual(["blocked", "missed"])
    expect((await box.stopgap("status", "inbox")).stdout).toContain("Not started for")
  })

  test("with the forum down, it has started but not answered, and the stamp stays", async () => {
    const { box, poll, stamp, stopForum } = await poller()
    await poll()
    const before = stamp()
    stopForum()
    expect(await poll()).toMatchObject({ code: 1 })
    expect(stamp()).toEqual(before)
    expect((await box.stopgap("status", "inbox")).stdout).toContain("Started, but not answered")
  })
})
