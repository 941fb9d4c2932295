import { existsSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

function poller(keys = "cursor: { order: integer }") {
  const box = sandbox({
    "stopgap.yaml": `
      notify: operator
      jobs: { inbox: { stamp: stamp.json, wake: agent, ${keys} } }
      channels: { agent: { command: cat >> wakes }, operator: { command: cat >> notices } }`,
    rules: "v1\n",
  })
  const status = async () => (await box.json("status")).jobs[0]
  return {
    box,
    status,
    /** Runs a script that writes these report lines, and then `script`. */
    poll: (lines: string[], script = "") =>
      box.start(["run", "inbox", "--", "sh", "-c", `cat >> "$STOPGAP_REPORT"; ${script}`], {
        input: `${lines.join("\n")}\n`,
      }).ended,
    cursor: async () => (await status()).cursor,
    stamp: () => existsSync(box.path("stamp.json")) && JSON.parse(box.read("stamp.json")),
    codes: async () => (await box.json("check", "inbox")).findings.map(({ code }) => code),
    messages: async (channel: string) => (await box.json("outbox", "--channel", channel)).messages,
  }
}

describe("a cursor", () => {
  test("ids 98, 99 and 100 leave it at 100, which the next run is given", async () => {
    const { poll } = poller()
    await poll(["cursor 98", "cursor 100", "cursor 99"])
    expect((await poll([], 'echo "$STOPGAP_CURSOR"')).stdout).toBe("100\n")
  })

  test("a timestamp is kept as the source wrote it", async () => {
    const { poll, cursor } = poller("cursor: { order: timestamp }")
    await poll(["cursor 2026-10-16T07:00:00.0000004+00:00"])
    await poll(["cursor 2026-10-16T07:00:00.0000007+00:00"])
    expect((await cursor()).value).toBe("2026-10-16T07:00:00.0000007+00:00")
  })

  test.each([
    [["cursor 25"], "exit 3", 3, ""],
    [["cursor 25", "skipped a holiday"], "", 0, ""],
    [["cursor 19"], "", 65, "backwards, from 20 to 19"],
    [["cursor 2.5"], "", 65, '"2.5" is not an integer'],
    [["cursor 25", "cuont posts 1"], "", 65, '"cuont posts 1" is not one of'],
    [["cursor 25", "count posts many"], "", 65, '"count posts many" is not one of'],
    [[], "stopgap report cursor abc", 2, '"abc" is not an integer'],
  ])("it stays at 20 after %j and `%s`", async (lines, script, code, cause) => {
    const { poll, cursor, messages } = poller()
    await poll(["cursor 20"])
    expect(await poll(lines, script)).toMatchObject({ code, stderr: expect.stringContaining(cause) })
    expect((await cursor()).value).toBe("20")
    expect(await messages("agent")).toHaveLength(1)
  })

  test("it moves, and the stamp with it, only once the sync is proven", async () => {
    const { box, poll, cursor, stamp, status } = poller("cursor: { order: integer }, sync: test -e online")
    expect(await poll(["answered", "cursor 25"])).toMatchObject({ code: 75 })
    const answered = stamp()
    expect([(await cursor()).value, answered.cursor]).toEqual([null, null])
    box.write("online", "")
    expect(await poll([], "exit 9")).toMatchObject({ code: 0 })
    expect(stamp()).toEqual({ ...answered, cursor: "25" })
    expect((await status()).activity.kind).toBe("active")
  })
})

describe("a version", () => {
  const FROM_FILE = "cursor: { order: integer, version_from: cat rules }"

  test("a new one stops the work, is told once, keeps recording, and needs a decision", async () => {
    const { box, poll, cursor, messages, status } = poller(FROM_FILE)
    await poll(["cursor 500"])
    box.write("rules", "v2\n")
    for (const _ of [1, 2])
      expect(await poll(["cursor 3"], "echo worked")).toMatchObject({ code: 76, stdout: "" })
    expect(await status()).toMatchObject({ lastOutcome: "blocked", cursor: { value: "500", version: "v1" } })
    expect(await messages("operator")).toHaveLength(1)

    const { history } = await box.json("cursor", "inbox", "--resolve", "reset")
    expect(history).toMatchObject([
      { action: "reset", by: "operator", from: { value: "500", version: "v1" } },
    ])
    expect(await poll(["cursor 3"])).toMatchObject({ code: 0 })
    expect(await cursor()).toEqual({ value: "3", version: "v2" })
    const { runs } = await box.json("runs", "inbox")
    expect(runs.map(({ outcome }) => outcome)).toEqual(["ok", "blocked", "blocked", "ok"])
  })

  test("--set ends a block, but only with a value of the cursor's order", async () => {
    const { box, poll, cursor, codes } = poller()
    await poll(["version v1", "cursor 500"])
    await poll(["version v2"])
    expect(await box.stopgap("cursor", "inbox", "--set", "three")).toMatchObject({ code: 2 })
    expect(await codes()).toEqual(["blocked"])
    await box.stopgap("cursor", "inbox", "--set", "3")
    expect([await cursor(), await codes()]).toEqual([{ value: "3", version: "v2" }, []])
  })

  test("a script that ignores the mismatch, or stops reporting its version, is blocked all the same", async () => {
    const { poll, cursor } = poller()
    await poll(["version v1", "cursor 500"])
    const ignoring = await poll(["cursor 600"], "stopgap report version v2; echo $?")
    expect(ignoring).toMatchObject({ code: 76, stdout: "76\n" })
    expect(await poll(["cursor 600"])).toMatchObject({ code: 76 })
    expect((await cursor()).value).toBe("500")
  })

  test("a block ends by itself when the source returns to the stored version", async () => {
    const { poll, codes } = poller()
    await poll(["version v1", "cursor 500"])
    await poll(["version v2"])
    expect(await poll(["version v1", "cursor 501"])).toMatchObject({ code: 0 })
    expect(await codes()).toEqual([])
  })

  test("on_mismatch: reset starts afresh, and records that it did", async () => {
    const { box, poll } = poller(FROM_FILE.replace("}", ", on_mismatch: reset }"))
    await poll(["cursor 500"])
    box.write("rules", "v2\n")
    expect(await poll(["cursor 3"], 'echo "[$STOPGAP_CURSOR]"')).toMatchObject({ code: 0, stdout: "[]\n" })
    expect(await box.json("cursor", "inbox")).toMatchObject({ value: "3", history: [{ by: "on_mismatch" }] })
  })

  test("an empty version_from fails the run, and is not taken for a new version", async () => {
    const { box, poll, codes } = poller(FROM_FILE)
    await poll(["cursor 500"])
    box.write("rules", "\n")
    expect(await poll([], "echo worked")).toMatchObject({ code: 1, stdout: "" })
    expect(await codes()).toEqual(["failed"])
  })
})

describe("the stamp", () => {
  test("it is written when the source answered, with the committed cursor, even if the run then fails", async () => {
    const { poll, stamp, status } = poller()
    await poll([], "exit 1")
    expect(stamp()).toBe(false)
    await poll(["version v1", "cursor 20"])
    await poll(["answered", "count posts 5", "cursor 25"], "exit 1")
    const { lastAnsweredAt, lastOkAt } = await status()
    expect(stamp()).toEqual({
      job: "inbox",
      at: lastAnsweredAt,
      cursor: "20",
      version: "v1",
      counts: { posts: 5 },
    })
    expect(lastAnsweredAt > lastOkAt).toBe(true)
  })

  test("an ok run counts as an answer only until the job has reported one", async () => {
    const { poll, stamp, status } = poller()
    await poll([])
    expect(stamp()).toMatchObject({ job: "inbox" })
    await poll(["answered"])
    const answered = stamp()
    await poll([])
    expect(stamp()).toEqual(answered)
    expect((await status()).activity.kind).toBe("not-answered")
  })
})

describe("a wake", () => {
  test("it carries the whole stdout under the run's id, when the cursor moved or there is news", async () => {
    const { box, poll, messages } = poller()
    await poll(["count posts 0", "cursor 1"], "echo moved; echo aside >&2")
    await poll(["count posts 0", "cursor 1"], "echo idle")
    await poll(["count posts 2"], "echo news")
    await poll(["count posts 2"], "echo news")
    await poll(["count posts 3"], "echo broken; exit 1")
    await box.stopgap("outbox", "--flush")
    expect(box.read("wakes")).toBe("moved\nnews\n")
    const ids = (await box.json("runs", "inbox")).runs.map(({ id }) => id)
    expect((await messages("agent")).map(({ id }) => id).sort()).toEqual([ids[2], ids[4]].sort())
  })

  test("output that keeps changing over zero counts wakes nobody, and is noisy until it settles", async () => {
    const { poll, codes, messages } = poller()
    const idleAt = (clock: string) => poll(["count posts 0"], `echo checked at ${clock}`)
    for (const clock of ["07:00", "07:03"]) await idleAt(clock)
    expect(await codes()).toEqual([])
    await idleAt("07:06")
    expect([await codes(), await messages("agent")]).toEqual([["noisy-output"], []])
    await idleAt("07:06")
    expect(await codes()).toEqual([])
  })
})
