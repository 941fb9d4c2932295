import { existsSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { HOUR, MINUTE } from "../src/core/time.ts"
import { recentRuns } from "../src/store/runs.ts"
import { httpServer } from "./support/http-server.ts"
import { type Sandbox, sandbox } from "./support/sandbox.ts"
import { eventually, served, serving } from "./support/serving.ts"

const at = (clock: string) => `2026-10-16T${clock}Z`
/** Also ends when the sandbox is removed. */
const UNTIL_GO = "touch started; while [ ! -e go ] && [ -e started ]; do sleep 0.1; done"

async function withPhone(config: string, files = {}) {
  const phone = await httpServer()
  const box = sandbox({
    "stopgap.yaml": `notify: [phone]\nchannels: { phone: { webhook: "${phone.url}" } }\n${config}`,
    ...files,
  })
  return { box, phone, told: () => phone.requests.map(({ body }) => body) }
}

async function outcomesIn(box: Sandbox) {
  const { store } = await box.open()
  return async (job: string) => (await recentRuns(store, job, 100)).map(({ outcome }) => outcome).reverse()
}

function tickAt(box: Sandbox, clock: string) {
  box.at(at(clock))
  return box.json("tick")
}

describe("tick", () => {
  test("starts what is due without waiting for it, then what comes after, and never an expected job", async () => {
    const box = sandbox({
      "stopgap.yaml": `jobs:
        import: { run: "${UNTIL_GO}", schedule: "0 6 * * *" }
        publish: { run: "true", after: import }
        cron: { run: "true", expected: "0 6 * * *" }
        elsewhere: { run: "true", schedule: "0 6 * * *", host: another-machine }`,
    })
    expect((await tickAt(box, "05:59")).started).toEqual([])
    box.at(at("06:00"))
    expect(await box.stopgap("tick")).toMatchObject({ code: 0, stdout: "", stderr: "" })
    const outcomes = await outcomesIn(box)
    await eventually(async () => expect(await outcomes("import")).toEqual(["running"]))
    box.write("go", "")
    await eventually(async () => expect(await outcomes("publish")).toEqual(["ok"]))
    expect((await tickAt(box, "06:01")).started).toEqual([])
    expect([await outcomes("import"), await outcomes("cron"), await outcomes("elsewhere")]).toEqual([
      ["ok"],
      [],
      [],
    ])
  })

  test("exits 1 while there are findings, and is still silent", async () => {
    const box = sandbox({ "stopgap.yaml": `jobs: { backup: { run: "test -e disk" } }` })
    await box.stopgap("run", "backup")
    expect(await box.stopgap("tick")).toMatchObject({ code: 1, stdout: "", stderr: "" })
    box.write("disk", "")
    await box.stopgap("run", "backup")
    expect((await box.stopgap("tick")).code).toBe(0)
  })

  test("ticks at the same moment run a slot once", async () => {
    const box = sandbox({
      "stopgap.yaml": `jobs: { import: { run: "echo ran >> log", schedule: "0 6 * * *" } }`,
    })
    await tickAt(box, "05:59")
    await Promise.all([1, 2, 3, 4].map(() => tickAt(box, "06:00")))
    const outcomes = await outcomesIn(box)
    await eventually(async () => expect(await outcomes("import")).toEqual(["ok"]))
    expect(box.read("log")).toBe("ran\n")
  })

  test("a reader whose clock is behind starts no slot again, and a clock that was ahead blocks none", async () => {
    const box = sandbox({ "stopgap.yaml": `jobs: { import: { run: "true", schedule: "0 6 * * *" } }` })
    const outcomes = await outcomesIn(box)
    await tickAt(box, "05:59")
    await tickAt(box, "06:00")
    await eventually(async () => expect(await outcomes("import")).toEqual(["ok"]))
    box.at("2026-01-01T05:58Z")
    await box.stopgap("runs", "import")
    expect((await tickAt(box, "06:01")).started).toEqual([])

    box.at("2026-01-01T05:59Z")
    await box.stopgap("tick")
    box.at("2026-01-01T06:00Z")
    expect((await box.json("tick")).started).toEqual(["import"])
  })

  test("after eight hours asleep there is one catch-up, one gap, a fresh grace, and then one notice", async () => {
    const { box, told } = await withPhone(`jobs:
      poll: { run: "true", schedule: every 1m, notify: [] }
      backup: { expected: "0 3 * * *" }`)
    await tickAt(box, "00:00:10")
    const woken = await tickAt(box, "08:00:10")
    expect(woken).toMatchObject({
      started: ["poll"],
      findings: [],
      gap: { from: expect.stringContaining("T00:00") },
    })
    expect(told()).toEqual([])
    await eventually(async () =>
      expect((await box.json("runs", "poll")).runs).toMatchObject([
        { outcome: "ok", notes: [expect.stringContaining("480 slots")] },
      ]),
    )
    await tickAt(box, "08:11:10")
    await tickAt(box, "08:12:10")
    expect(told()).toEqual([expect.stringMatching(/backup.*missed/s)])
  })

  test("an hourly tick starts a job late without calling it missed, and still tells of a real miss", async () => {
    const { box, told } = await withPhone(`jobs:
      import: { run: "true", schedule: "10 6 * * *" }
      backup: { expected: "10 6 * * *" }`)
    for (const clock of ["05:00", "06:00"]) await tickAt(box, clock)
    expect(await tickAt(box, "07:00")).toMatchObject({
      gap: null,
      findings: [{ subject: "backup", code: "missed" }],
    })
    expect(told()).toHaveLength(1)
  })

  test("looks at datasets when they are due, and only at this host's", async () => {
    const { box, told } = await withPhone(
      `datasets:
        receipts: { file: receipts.csv, date: day, max_age: 45d, external: true }
        far: { file: missing.csv, host: another-machine, external: true }`,
      { "receipts.csv": "day\n2026-08-03\n" },
    )
    expect(await tickAt(box, "06:00")).toMatchObject({
      observed: ["receipts"],
      findings: [{ code: "stale" }],
    })
    expect((await tickAt(box, "06:02")).observed).toEqual([])
    expect(told()).toEqual([expect.stringContaining("3 Aug 2026")])
  })

  test("the heartbeat stops while a message is undelivered", async () => {
    const watchdog = await httpServer()
    const { box, phone } = await withPhone(`heartbeat: ${watchdog.url}/beat`)
    expect((await tickAt(box, "06:00")).heartbeat).toBe(true)
    phone.answer = (_, response) => response.writeHead(500).end()
    await box.stopgap("send", "phone", "--id", "one", "hello")
    expect((await tickAt(box, "06:01")).heartbeat).toBe(false)
    phone.answer = (_, response) => response.end()
    expect((await tickAt(box, "09:00")).heartbeat).toBe(true)
    expect(watchdog.requests.map(({ path }) => path)).toEqual(["/beat", "/beat"])
  })
})

describe("serve", () => {
  const DAILY = 'schedule: "0 6 * * *"'

  async function servedFrom(box: Sandbox, clock: string) {
    box.at(at(clock))
    const server = await served(box)
    await eventually(() => expect(server.server.live.watcher.sweeper.latest).toBeDefined())
    return server
  }

  test("starts jobs every second, and leaves a row for each overlap", async () => {
    const box = sandbox({ "stopgap.yaml": `jobs: { slow: { run: "${UNTIL_GO}", schedule: every 1s } }` })
    const { runs } = await served(box)
    await eventually(async () => expect((await runs("slow")).length).toBeGreaterThan(2))
    const [first, ...later] = (await runs("slow")).reverse()
    expect(first).toMatchObject({ outcome: "running", trigger: "stopgap" })
    expect(new Set(later.map(({ reason }) => reason))).toEqual(new Set(["overlap"]))
  })

  test("keeps to the concurrency limit", async () => {
    const run = "mkdir alone && sleep 0.2 && rmdir alone"
    const names = ["a", "b", "c", "d"]
    const box = sandbox({
      "stopgap.yaml": `concurrency: 1\njobs:\n${names.map((name) => `  ${name}: { run: ${run}, ${DAILY} }`).join("\n")}`,
    })
    const { get } = await servedFrom(box, "05:00")
    box.at(at("06:00"))
    await eventually(async () =>
      expect((await get("/api/status")).jobs.map((job) => job.lastOutcome)).toEqual(["ok", "ok", "ok", "ok"]),
    )
  })

  test("after sleep it catches up once, and a missed job is told only after a fresh grace", async () => {
    const { box, told } = await withPhone(`jobs:
      import: { run: "true", schedule: "0 * * * *" }
      backup: { expected: "0 3 * * *" }`)
    const { runs, codes, get } = await servedFrom(box, "00:10")
    box.at(at("08:30"))
    await eventually(async () => expect(await runs("import")).toMatchObject([{ outcome: "ok" }]))
    await eventually(async () => expect((await get("/api/status")).lastSweepAt).toContain("T08:30"))
    expect([await codes(), told()]).toEqual([[], []])
    box.at(at("08:41"))
    await eventually(() => expect(told()).toEqual([expect.stringMatching(/backup.*missed/s)]))
  })

  test("reruns a job until its period is final", async () => {
    const box = sandbox({
      "stopgap.yaml": `jobs: { standup: { run: test -e ready, ${DAILY}, once_per: day, retry_every: 1h } }`,
    })
    const { get } = await servedFrom(box, "05:00")
    const outcomes = await outcomesIn(box)
    box.at(at("06:00"))
    await eventually(async () => expect(await outcomes("standup")).toEqual(["failed"]))
    box.write("ready", "")
    box.at(box.now() + HOUR + MINUTE)
    await eventually(async () => expect(await outcomes("standup")).toEqual(["failed", "ok"]))
    box.at(at("12:00"))
    await eventually(async () => expect((await get("/api/status")).lastSweepAt).toContain("T12:00"))
    expect(await outcomes("standup")).toEqual(["failed", "ok"])
  })

  test("starts what comes after a run by cron, and audits its datasets", async () => {
    const box = sandbox({
      "stopgap.yaml": `jobs:
        import: { run: "true" }
        publish: { run: "echo id > out.csv", after: import, produces: [out] }\ndatasets: { out: { file: out.csv } }`,
    })
    const { runs } = await served(box)
    await box.stopgap("run", "import")
    await eventually(async () =>
      expect(await runs("publish")).toMatchObject([{ outcome: "unproven", trigger: "stopgap" }]),
    )
  })

  test("goes on sweeping while the clock stands still", async () => {
    const box = sandbox({
      "stopgap.yaml": `jobs: { import: { ping_id: import-token }, publish: { run: "true", after: import } }`,
    })
    const now = Date.now()
    const { server, request, runs } = await served(box, { clock: () => now })
    await eventually(() => expect(server.live.watcher.sweeper.latest).toBeDefined())
    await request("/api/push/import-token")
    await eventually(async () => expect(await runs("publish")).toMatchObject([{ outcome: "ok" }]))
  })

  test("a dataset and a channel that hang hold up neither jobs nor other notices", async () => {
    const [stuck, phone] = [await httpServer(() => {}), await httpServer()]
    const box = sandbox({
      "stopgap.yaml": [
        `channels: { stuck: { webhook: "${stuck.url}", timeout: 10m }, phone: { webhook: "${phone.url}" } }`,
        `datasets: { hung: { command: "${UNTIL_GO}", format: json, timeout: 10m, external: true } }`,
        `jobs: { poll: { run: "false", schedule: every 1s, notify: [stuck, phone] } }`,
      ].join("\n"),
    })
    const { runs } = await served(box)
    await eventually(() =>
      expect([existsSync(box.path("started")), stuck.requests.length, phone.requests.length]).toEqual([
        true,
        1,
        1,
      ]),
    )
    const soFar = (await runs("poll")).length
    await eventually(async () => expect((await runs("poll")).length).toBeGreaterThan(soFar))
  })

  test("follows the config, and keeps the last good one while it is broken", async () => {
    const box = sandbox({ "stopgap.yaml": "jobs: { old: }" })
    const { get, codes, warnings } = await served(box)
    const names = async () => (await get("/api/status")).jobs.map(({ name }) => name)
    box.write("stopgap.yaml", `jobs: { new: { run: "touch ran", schedule: every 1s, grace: 1h } }`)
    await eventually(() => expect(existsSync(box.path("ran"))).toBe(true))
    box.write("stopgap.yaml", "jobs: { new: { scheduel: x } }")
    await eventually(async () => expect(await codes()).toEqual(["stopgap config-invalid"]))
    expect(await names()).toEqual(["new"])
    expect(warnings.at(-1)).toContain("Using the last good config")
    box.write("stopgap.yaml", "jobs: { mended: }")
    await eventually(async () => expect([await names(), await codes()]).toEqual([["mended"], []]))
  })

  test.each([
    ["lets a running job finish", "5m", { outcome: "ok" }],
    ["ends a job that outlasts --drain, and records it", "0s", { outcome: "failed", signal: "SIGTERM" }],
  ])("on TERM it %s", async (_, drain, run) => {
    const box = sandbox({ "stopgap.yaml": `jobs: { slow: { run: "${UNTIL_GO}" } }` })
    const { post, child, ended, seen } = await serving(box, ["--drain", drain])
    await post("/api/jobs/slow/run")
    await eventually(() => expect(existsSync(box.path("started"))).toBe(true))
    child.kill("SIGTERM")
    if (run.outcome === "ok") {
      await eventually(() => expect(seen.stderr).toContain("Waiting"))
      box.write("go", "")
    }
    expect((await ended).code).toBe(0)
    expect((await box.json("runs", "slow")).runs).toMatchObject([run])
  })
})
