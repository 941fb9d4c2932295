import { existsSync, readFileSync } from "node:fs"
import { describe, expect, test, vi } from "vitest"
import { httpServer } from "./support/http-server.ts"
import { type Sandbox, sandbox } from "./support/sandbox.ts"

const APPEND = `'printf "%s=%s\\n" "$STOPGAP_MESSAGE_ID" "$(cat)" >> inbox'`
const PATIENTLY = { timeout: 60_000 }

const withChannels = (...channels: string[]) => `channels:\n${channels.map((line) => `  ${line}\n`).join("")}`
const project = (...channels: string[]) => sandbox({ "stopgap.yaml": withChannels(...channels) })
const states = async (box: Sandbox) =>
  (await box.json("outbox")).messages.map(({ channel, id, state }) => `${channel} ${id} ${state}`)

describe("send", () => {
  test("delivers a body from an argument or stdin, and says nothing", async () => {
    const box = project(`agent: { command: ${APPEND} }`)
    const sent = await box.sh(
      `stopgap send agent --id a hello && printf 'grüß' | stopgap send agent --id b -`,
    )
    expect(sent).toMatchObject({ code: 0, stdout: "", stderr: "" })
    expect(box.read("inbox")).toBe("a=hello\nb=grüß\n")
    expect(await states(box)).toEqual(["agent a delivered", "agent b delivered"])
    expect((await box.stopgap("outbox")).stdout).toMatch(/^agent +b +delivered +1 .* grüß$/m)
  })

  test("a known id is not queued again, and a differing body is pointed out", async () => {
    const box = project(`agent: { command: ${APPEND} }`)
    await box.stopgap("send", "agent", "--id", "a", "first")
    expect(await box.stopgap("send", "agent", "--id", "a", "first")).toMatchObject({ code: 0, stderr: "" })
    const again = await box.stopgap("send", "agent", "--id", "a", "second")
    expect(again).toMatchObject({ code: 0, stderr: expect.stringContaining("The first body stands") })
    expect(box.read("inbox")).toBe("a=first\n")
  })

  test("a body may start with a dash, but a mistyped option is no body", async () => {
    const box = project(`agent: { command: ${APPEND} }`)
    await box.stopgap("send", "agent", "- a list", "--id", "a")
    await box.stopgap("send", "agent", "--id", "b", "--", "--json")
    expect((await box.stopgap("send", "agent", "--id", "c", "--jsno")).stderr).toContain("no option --jsno")
    expect(box.read("inbox")).toBe("a=- a list\nb=--json\n")
  })

  test("senders that race deliver each id once", async () => {
    const box = project(`agent: { command: ${APPEND} }`)
    await Promise.all([..."ababcd"].map((id) => box.stopgap("send", "agent", "--id", id, "x")))
    await box.stopgap("outbox", "--flush")
    expect(box.read("inbox").trim().split("\n").sort()).toEqual(["a=x", "b=x", "c=x", "d=x"])
  })

  test.each([
    ["no id", [], "text", "needs an --id"],
    ["a blank id", ["--id", " "], "text", "one line of 1 to 200 characters"],
    ["an id of two lines", ["--id", "a\nb"], "text", "one line of 1 to 200 characters"],
    ["an oversized body", ["--id", "a"], "x".repeat(2 ** 20 + 1), "over the limit of 1 MiB"],
    ["a NUL byte", ["--id", "a"], "a\0b", "NUL byte"],
    ["bytes that are not text", ["--id", "a"], Buffer.from([0x67, 0xfc]), "not UTF-8"],
  ])("refuses %s, and stores nothing", async (_, args, input, cause) => {
    const box = project(`agent: { command: ${APPEND} }`)
    const refused = await box.start(["send", "agent", ...args], { input }).ended
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
    expect(await states(box)).toEqual([])
  })

  test("a missing secret leaves the message pending until it is set", async () => {
    const server = await httpServer()
    const box = sandbox({
      "stopgap.yaml": `env_file: .env\n${withChannels('posts: { webhook: "${POSTS_URL}" }')}`,
    })
    const sent = await box.stopgap("send", "posts", "--id", "a", "hello")
    expect(sent).toMatchObject({ code: 0, stderr: expect.stringContaining("${POSTS_URL} is not set") })
    const flushed = await box.stopgap("outbox", "--flush")
    expect(flushed.code).toBe(1)
    expect(flushed.stdout).toMatch(/1 message is waiting for channel posts .*POSTS_URL/)

    box.write(".env", `POSTS_URL=${server.url}`)
    expect(await box.stopgap("outbox", "--flush")).toMatchObject({
      code: 0,
      stdout: "Delivered 1 message.\n",
    })
  })

  test("a message for an unknown channel waits, and `was` hands it over", async () => {
    const box = project(`agent: { command: ${APPEND} }`)
    const sent = await box.stopgap("send", "agnet", "--id", "a", "hello")
    expect(sent).toMatchObject({ code: 0, stderr: expect.stringContaining('Did you mean "agent"?') })
    expect(await states(box)).toEqual(["agnet a pending"])

    box.write("stopgap.yaml", withChannels(`agent: { was: agnet, command: ${APPEND} }`))
    await box.stopgap("outbox", "--flush")
    expect(await states(box)).toEqual(["agent a delivered"])
  })

  test("secrets reach neither the store nor the receiver", async () => {
    const secret = "tok-5ecret-value"
    const box = project(`agent: { command: 'cat > inbox; echo "bad $API_TOKEN" >&2; exit 1' }`)
    const sent = await box.start(["send", "agent", "--id", "a", `use ${secret}`], {
      env: { API_TOKEN: secret },
    }).ended
    expect(sent.stderr).toContain("exited 1: bad [redacted]")
    expect(box.read("inbox")).toBe("use [redacted]")
    expect(readFileSync(box.path(".stopgap/stopgap.db")).includes(secret)).toBe(false)
  })

  test("leaves what is due on other channels to the background", async () => {
    const box = project(`agent: { command: ${APPEND} }`, "late: { command: 'test -e up && cat > late' }")
    await box.stopgap("send", "late", "--id", "a", "at last")
    box.write("up", "")
    box.at(box.now() + 60_000)
    await box.stopgap("send", "agent", "--id", "b", "now")
    await vi.waitFor(async () => expect(await states(box)).toContain("late a delivered"), PATIENTLY)
    expect(box.read("late")).toBe("at last")
  })

  test("--test tries the channel and stores nothing", async () => {
    const box = project("up: { command: 'cat > inbox' }", "down: { command: 'echo no route >&2; exit 3' }")
    expect(await box.stopgap("send", "up", "--test")).toMatchObject({ code: 0, stderr: "" })
    expect(box.read("inbox")).toContain("This is a test of channel up")
    const failed = await box.stopgap("send", "down", "--test")
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("exited 3: no route") })
    expect((await box.stopgap("send", "dwon", "--test")).code).toBe(2)
    expect(await states(box)).toEqual([])
  })
})

describe("replay", () => {
  test("a message that was stored but never acknowledged is replayed under the same id", async () => {
    const server = await httpServer(() => {})
    const box = project(`posts: { webhook: "${server.url}", timeout: 1s }`)
    expect((await box.stopgap("send", "posts", "--id", "reply-7", "hello")).code).toBe(0)
    expect(await states(box)).toEqual(["posts reply-7 pending"])

    server.answer = (_, response) => response.end()
    box.write("stopgap.yaml", withChannels(`posts: { webhook: "${server.url}" }`))
    await box.stopgap("outbox", "--flush")
    expect(await states(box)).toEqual(["posts reply-7 delivered"])
    const copies = server.requests.map(({ headers, body }) => [headers["idempotency-key"], body])
    expect(copies).toEqual(Array(2).fill(["reply-7", "hello"]))
  })

  test("a sender that is killed in mid-delivery frees its channel at once", async () => {
    const server = await httpServer(() => sender.child.kill("SIGKILL"))
    const box = project(`posts: { webhook: "${server.url}", timeout: 1h }`)
    const sender = box.start(["send", "posts", "--id", "a", "one"])
    expect((await sender.ended).signal).toBe("SIGKILL")

    server.answer = (_, response) => response.end()
    await box.stopgap("send", "posts", "--id", "b", "two")
    expect(server.requests.map(({ body }) => body)).toEqual(["one", "one", "two"])
  })
})

describe("outbox", () => {
  const picky = `agent: { command: 'test -e lenient || exit 65; cat >> inbox' }`

  test("--retry sends a rejected message again", async () => {
    const box = project(picky)
    expect((await box.stopgap("send", "agent", "--id", "a", "hello")).stderr).toContain("was rejected")
    box.write("lenient", "")
    expect((await box.stopgap("outbox", "--flush")).stdout).toContain('rejected 1 message, "a"')
    expect((await box.stopgap("outbox", "--retry", "a")).code).toBe(0)
    expect(box.read("inbox")).toBe("hello")
  })

  test("--drop gives up on a message and keeps its id taken", async () => {
    const box = project(picky)
    await box.stopgap("send", "agent", "--id", "a", "hello")
    expect((await box.stopgap("outbox", "--drop")).code).toBe(2)
    expect((await box.stopgap("outbox", "--drop", "a", "nope")).stderr).toContain('the id "nope"')
    expect((await box.stopgap("outbox", "--drop", "a")).stdout).toBe("Dropped 1 message.\n")

    box.write("lenient", "")
    expect((await box.stopgap("send", "agent", "--id", "a", "hello")).stderr).toContain("dropped earlier")
    expect(existsSync(box.path("inbox"))).toBe(false)
    expect((await box.json("outbox", "--state", "dropped")).messages).toMatchObject([{ id: "a" }])
  })
})

test.each([
  ["{ telegram: x }", "channels.c.chat is missing; telegram needs it"],
  ["{ slack: x, secret: y }", "channels.c.secret does not apply to slack"],
  ["{ slack: x, ntfy: y }", "sets ntfy and slack; keep one"],
  ['{ webhook: x, body: { text: "{{bdy}}" } }', 'has no field {{bdy}}. Did you mean "body"?'],
  [`{ webhook: x, body: '{"text": {{body}}}' }`, "inside quotes"],
])("the config refuses the channel %s", async (channel, cause) => {
  const refused = await project(`c: ${channel}`).stopgap("outbox")
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
})
