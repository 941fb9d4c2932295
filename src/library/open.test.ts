import { existsSync, rmSync } from "node:fs"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { httpServer } from "../../test/support/http-server.ts"
import { sandbox } from "../../test/support/sandbox.ts"
import { open, StopgapError } from "../index.ts"

async function opened(config = {}, box = sandbox()) {
  const time = { now: Date.parse("2026-10-16T08:00:00Z") }
  const warnings = []
  const options = { cwd: box.dir, env: box.env, clock: () => time.now, warn: (text) => warnings.push(text) }
  const stopgap = await open({ ...options, ...config })
  onTestFinished(() => stopgap.close())
  return { stopgap, box, time, warnings }
}

const inbox = (more = {}) => ({ jobs: { inbox: { cursor: { order: "integer" }, ...more } } })
const advancingTo =
  (value, version = "v1") =>
  async (run) =>
    (await run.cursor({ version })).advance(value)

describe("opening", () => {
  test("with no config keys, the nearest stopgap.yaml is read, and a job's own command runs", async () => {
    const box = sandbox({
      "stopgap.yaml": "jobs: { hello: { run: echo count lines 3 > $STOPGAP_REPORT } }",
      "sub/x": "",
    })
    const { stopgap } = await opened({ cwd: box.path("sub") }, box)
    const result = await stopgap.run("hello")
    expect(result).toMatchObject({ outcome: "ok", counts: { lines: 3 }, trigger: "library" })
    expect((await box.json("runs", "hello")).runs).toEqual([{ ...result, slot: null, repeat: false }])
  })

  test("a config file and a store can be named", async () => {
    const box = sandbox({ "other.yaml": "jobs: { hello: }" })
    const { stopgap } = await opened({ config: "other.yaml", store: "state/own.db" }, box)
    await stopgap.run("hello", () => {})
    expect(existsSync(box.path("state/own.db"))).toBe(true)
  })

  test("an inline store may hold a variable, and comes before STOPGAP_STORE", async () => {
    const box = sandbox()
    const env = { ...box.env, STOPGAP_STORE: "outer.db", OWN: "own.db" }
    await opened({ jobs: { a: {} }, store: "${OWN}", env }, box)
    expect(["own.db", "outer.db"].map((name) => existsSync(box.path(name)))).toEqual([true, false])
  })

  test.each([
    [{ jobs: { a: { expectd: "every 3m" } } }, /expectd.*expected/s],
    [{ jobs: { a: { wake: "phone" } } }, /names no channel: "phone"/],
    [{ jobs: { a: {} }, config: "stopgap.yaml" }, /both a config file and jobs/],
    [{ config: "absent.yaml" }, /no such file/],
  ])("a bad config names its cause: %j", async (config, cause) => {
    const error = await opened(config).catch((error) => error)
    expect(error).toBeInstanceOf(StopgapError)
    expect(error.message).toMatch(cause)
  })

  test("one store can be opened twice in one process, and used at once", async () => {
    const [box, jobs] = [sandbox(), { a: {}, b: {} }]
    const [first, second] = await Promise.all([opened({ jobs }, box), opened({ jobs }, box)])
    await Promise.all([first.stopgap.run("a", () => {}), second.stopgap.run("b", () => {})])
    expect([...first.warnings, ...second.warnings]).toEqual([])
    expect((await first.stopgap.runs("b")).runs).toMatchObject([{ outcome: "ok" }])
  })

  test("the CLI can watch and unblock a job that only an inline config declares", async () => {
    const { stopgap, box, time } = await opened(inbox({ expected: "every 3m" }))
    await stopgap.run("inbox", advancingTo(5))
    await stopgap.run("inbox", advancingTo(6, "v2"))
    box.env.STOPGAP_STORE = box.path(".stopgap/stopgap.db")
    box.at(time.now + 3_600_000)
    const codes = (await box.json("check", "inbox")).findings.map(({ code }) => code)
    expect(codes.sort()).toEqual(["blocked", "missed"])
    await box.stopgap("cursor", "inbox", "--resolve", "keep")
    expect(await stopgap.run("inbox", advancingTo(6, "v2"))).toMatchObject({ outcome: "ok" })
  })

  test("with the store out of reach a plain job runs, a poller refuses, and both recover", async () => {
    const box = sandbox({ state: "a file where the folder should be" })
    const config = { store: "state/stopgap.db", jobs: { plain: {}, ...inbox().jobs } }
    const { stopgap, warnings } = await opened(config, box)
    const work = vi.fn()
    const spooled = await stopgap.run("plain", work)
    await expect(stopgap.run("inbox", work)).rejects.toThrow(/needs its stored cursor/)
    expect([spooled.outcome, work.mock.calls.length]).toEqual(["ok", 1])
    expect(warnings[0]).toMatch(/Cannot use the store/)

    rmSync(box.path("state"))
    expect((await stopgap.runs("plain")).runs.map(({ id }) => id)).toEqual([spooled.id])
    expect(await stopgap.run("inbox", work)).toMatchObject({ outcome: "ok" })
  })
})

describe("a run", () => {
  test("an unknown job rejects with the nearest name", async () => {
    const { stopgap } = await opened(inbox())
    await expect(stopgap.run("inbux", () => {})).rejects.toMatchObject({ next: 'Did you mean "inbox"?' })
  })

  test("what the function throws comes back, and its stack is in the log with secrets hidden", async () => {
    const box = sandbox({ "stopgap.yaml": "jobs: { a: }" })
    const { stopgap } = await opened({ env: { ...box.env, API_TOKEN: "hunter2hunter2" } }, box)
    const error = new RangeError("hunter2hunter2 was refused")
    const result = await stopgap.run("a", () => Promise.reject(error))
    expect(result.outcome === "failed" && result.error).toBe(error)
    const { stdout } = await box.stopgap("log", result.id)
    expect(stdout).toContain("RangeError")
    expect(stdout + result.reason).not.toContain("hunter2")
  })

  test("a retry starts with no evidence", async () => {
    const { stopgap } = await opened(inbox({ retries: 1, retry_delay: "0s" }))
    const work = vi.fn().mockImplementationOnce(async (run) => {
      await advancingTo(9)(run)
      throw new Error("once")
    })
    const result = await stopgap.run("inbox", work)
    expect(result).toMatchObject({ outcome: "ok", attempts: 2, cursor: { value: null } })
    expect(result).not.toHaveProperty("error")
  })

  test("skips, notes and placeholders are recorded", async () => {
    const { stopgap } = await opened({ jobs: { a: { once_per: "day" } } })
    expect(await stopgap.run("a", (run) => run.skip("a holiday"))).toMatchObject({
      outcome: "skipped",
      reason: "a holiday",
    })
    expect(await stopgap.run("a", (run) => [run.note("quiet"), run.placeholder()])).toMatchObject({
      notes: ["quiet"],
      period: { id: "2026-10-16", state: "placeholder" },
    })
  })

  test.each([Number.NaN, undefined, "many"])("a count of %s makes the run unproven", async (value) => {
    const { stopgap } = await opened({ jobs: { a: {} } })
    const result = await stopgap.run("a", (run) => run.count("rows", value))
    expect(result).toMatchObject({
      outcome: "unproven",
      reason: expect.stringContaining(`count rows ${value}`),
    })
  })

  test("a second run in the same process is an overlap", async () => {
    const { stopgap } = await opened({ jobs: { a: {} } })
    let inner: unknown
    await stopgap.run("a", async () => {
      inner = await stopgap.run("a", () => {})
    })
    expect(inner).toMatchObject({ outcome: "skipped", reason: "overlap" })
  })

  test("a timeout aborts the signal, and what comes late is not committed", async () => {
    const { stopgap } = await opened(inbox({ timeout: "0.05s" }))
    let late: unknown
    const result = await stopgap.run("inbox", (run) => {
      late = new Promise((aborted) => run.signal.addEventListener("abort", aborted)).then(async () => {
        const cursor = await run.cursor()
        cursor.advance(7)
      })
      return late
    })
    await late
    expect(result).toMatchObject({ outcome: "failed", exitCode: 124 })
    expect((await stopgap.cursor("inbox")).value).toBeNull()
  })

  test("a function that holds the event loop past its timeout has timed out too", async () => {
    const { stopgap } = await opened({ jobs: { a: { timeout: "0.01s" } } })
    const result = await stopgap.run("a", () =>
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 40),
    )
    expect(result).toMatchObject({ outcome: "failed", exitCode: 124 })
  })

  test("the caller's signal cancels it", async () => {
    const { stopgap } = await opened({ jobs: { a: {} } })
    const stop = new AbortController()
    const work = () => new Promise(() => stop.abort())
    expect(await stopgap.run("a", work, { signal: stop.signal })).toMatchObject({ outcome: "failed" })
  })
})

describe("a cursor", () => {
  test("a new version blocks the run, even if the function catches that", async () => {
    const { stopgap } = await opened(inbox())
    await stopgap.run("inbox", advancingTo(500))
    const result = await stopgap.run("inbox", (run) => advancingTo(501, "v2")(run).catch(() => {}))
    expect(result).toMatchObject({ outcome: "blocked", cursor: { value: "500", version: "v1" } })
  })

  test("under on_mismatch: reset, the same run starts afresh", async () => {
    const { stopgap } = await opened(inbox({ cursor: { order: "integer", on_mismatch: "reset" } }))
    await stopgap.run("inbox", advancingTo(500))
    const result = await stopgap.run("inbox", async (run) => {
      const cursor = await run.cursor({ version: "v2" })
      cursor.advance(Number(cursor.value ?? 0) + 3)
    })
    expect(result).toMatchObject({ outcome: "ok", cursor: { value: "3", version: "v2" } })
  })

  test("a bigint keeps every digit", async () => {
    const { stopgap } = await opened(inbox())
    const { cursor } = await stopgap.run("inbox", advancingTo(2n ** 63n + 1n))
    expect(cursor?.value).toBe("9223372036854775809")
  })

  test.each([2 ** 53, 21.5, new Date(0), undefined, "21\n", "abc", 19])(
    "advancing from 20 to %j leaves it where it was",
    async (value) => {
      const { stopgap } = await opened(inbox())
      await stopgap.run("inbox", advancingTo(20))
      expect(await stopgap.run("inbox", advancingTo(value))).toMatchObject({
        outcome: "unproven",
        reason: expect.stringContaining("the cursor"),
        cursor: { value: "20" },
      })
    },
  )

  test.each(["", undefined, null])("a version of %j fails the run", async (version) => {
    const { stopgap } = await opened(inbox())
    const result = await stopgap.run("inbox", (run) => run.cursor({ version }))
    expect(result).toMatchObject({ outcome: "failed", reason: expect.stringContaining("The version") })
  })

  test.each([{ action: "kep" }, { action: "set" }, { action: "set", value: "x" }])(
    "the decision %j is refused",
    async (decision) => {
      const { stopgap } = await opened(inbox())
      await stopgap.run("inbox", advancingTo(20))
      await expect(stopgap.cursor("inbox", decision)).rejects.toBeInstanceOf(StopgapError)
      expect((await stopgap.cursor("inbox")).value).toBe("20")
    },
  )
})

describe("a sync function", () => {
  test("a failure is retried without the work, and synced_if must agree", async () => {
    const error = new Error("the share is away")
    const [work, sync] = [vi.fn(), vi.fn().mockRejectedValueOnce(error)]
    const synced_if = () => sync.mock.calls.length === 3
    const { stopgap } = await opened({ jobs: { a: { once_per: "day", sync, synced_if } } })
    expect(await stopgap.run("a", work)).toMatchObject({ outcome: "unsynced", error })
    expect((await stopgap.status()).jobs[0].nextRun).toContain("retry only the sync")
    expect((await stopgap.run("a", work)).reason).toContain("synced_if is still not true")
    expect(await stopgap.run("a", work)).toMatchObject({ outcome: "ok", period: { state: "final" } })
    expect(work).toHaveBeenCalledTimes(1)
  })

  test("it can be given to the run, for a job from a file", async () => {
    const { stopgap } = await opened({}, sandbox({ "stopgap.yaml": "jobs: { a: { once_per: day } }" }))
    const sync = vi.fn()
    await stopgap.run("a", () => {}, { sync })
    await stopgap.run("a", () => {}, { sync, force: true })
    expect(sync.mock.calls.map(([run]) => run.period)).toEqual(
      Array(2).fill({ id: "2026-10-16", isFinal: true }),
    )
  })
})

describe("messages", () => {
  test("a wake and a notice have arrived once close resolves", async () => {
    const server = await httpServer()
    const channels = { agent: { webhook: server.url } }
    const { stopgap } = await opened({ notify: "agent", channels, jobs: { a: { wake: "agent" } } })
    await stopgap.run("a", (run) => run.print("2 new posts"))
    await stopgap.run("a", () => Promise.reject(new Error("no route")))
    await stopgap.close()
    expect(server.requests.map(({ body }) => body)).toEqual([
      "2 new posts\n",
      expect.stringContaining("no route"),
    ])
  })

  test("close waits for a run under way, which may still send; afterwards calls are refused", async () => {
    const server = await httpServer()
    const { stopgap } = await opened({ channels: { out: { webhook: server.url } }, jobs: { a: {} } })
    const running = stopgap.run("a", () => stopgap.send("out", { id: "1", body: { ok: true } }))
    await stopgap.close()
    expect(await running).toMatchObject({ outcome: "ok" })
    expect(server.requests).toMatchObject([{ body: '{"ok":true}' }])
    await expect(stopgap.status()).rejects.toThrow("has been closed")
  })

  test("a refused message waits, and flush replays it under its id", async () => {
    const server = await httpServer((_, response) =>
      response.writeHead(server.requests.length > 1 ? 200 : 503).end(),
    )
    const { stopgap } = await opened({ channels: { out: { webhook: server.url } } })
    expect(await stopgap.send("out", { id: "reply-1", body: "Thanks." })).toMatchObject({ state: "pending" })
    expect(await stopgap.flush()).toMatchObject({ delivered: 1 })
    expect(server.requests.map(({ headers }) => headers["idempotency-key"])).toEqual(["reply-1", "reply-1"])
  })

  test.each([{ body: "no id" }, { id: "no-body" }, { id: "big", body: "x".repeat(2 ** 20 + 1) }])(
    "a message that cannot be stored rejects (%#)",
    async (message) => {
      const { stopgap } = await opened({ channels: { out: { command: "cat" } } })
      await expect(stopgap.send("out", message)).rejects.toBeInstanceOf(StopgapError)
    },
  )
})
