import { randomUUID } from "node:crypto"
import { connect } from "node:net"
import { describe, expect, onTestFinished, test } from "vitest"
import { LARGEST_PING_BYTES } from "../src/core/ping.ts"
import { MINUTE } from "../src/core/time.ts"
import { openSqlite } from "../src/host/sqlite.ts"
import { MOST_WAITING_PINGS } from "../src/server/limits.ts"
import { httpServer } from "./support/http-server.ts"
import { installed } from "./support/installed.ts"
import { sandbox } from "./support/sandbox.ts"
import { eventually, served, serving } from "./support/serving.ts"

const ID = "5f0c1c5e-8a1d-4c55-9d0e-0a4b7c3e2f11"
const PING = `/ping/${ID}`
const KEY = "the-old-ping-key"

async function backup(more = "", rest = "") {
  const box = sandbox({
    "stopgap.yaml": `ping_key: ${KEY}\njobs:\n  backup: { ping_id: ${ID}, ${more} }\n${rest}`,
  })
  const server = await served(box)
  const last = async () => (await server.runs("backup"))[0]
  return { box, ...server, last }
}

describe("Healthchecks' protocol", () => {
  test("answers each URL as Healthchecks does, and records only what it accepts", async () => {
    const { request, runs } = await backup()
    const cases = [
      [PING, 200, "OK"],
      [`${PING}/`, 200, "OK"],
      [`${PING}/007`, 200, "OK"],
      [`${PING}/fail?other=1`, 200, "OK"],
      [`/ping/${KEY}/backup/0`, 200, "OK"],
      [`${PING}/256`, 400, "invalid url format"],
      [`/ping/${KEY}/Backup`, 400, "invalid url format"],
      [`${PING}?rid=`, 400, "invalid uuid format"],
      [`${PING}?rid=${ID.replaceAll("-", "")}`, 400, "invalid uuid format"],
      [`/ping/${ID.toUpperCase()}`, 404, "not found"],
      [`/ping/${randomUUID()}/256`, 404, "not found"],
      [`${PING}/success`, 404, "not found"],
      [`${PING}/-1`, 404, "not found"],
      [`${PING}/start/`, 404, "not found"],
      [`/ping/${KEY}/back.up`, 404, "not found"],
      [`/ping/${KEY}/other?create=true`, 404, "not found"],
      ["/ping/wrong-key/backup", 404, "not found"],
    ]
    for (const [path, status, body] of cases) {
      const reply = await request(String(path))
      expect([path, reply.status, reply.body]).toEqual([path, status, body])
    }
    expect((await runs("backup")).map(({ outcome, exitCode }) => `${outcome} ${exitCode}`).reverse()).toEqual(
      ["ok 0", "ok 0", "failed 7", "failed 1", "ok 0"],
    )
  })

  test("takes HEAD and PUT, but not a browser's preflight", async () => {
    const { request, runs } = await backup()
    expect((await request(PING, { method: "HEAD" })).headers).toMatchObject({
      "ping-body-limit": "10000",
      "access-control-allow-origin": "*",
      "content-type": "text/html; charset=utf-8",
    })
    await request(PING, { method: "PUT" })
    expect((await request(PING, { method: "OPTIONS" })).status).toBe(204)
    expect(await runs("backup")).toHaveLength(2)
  })

  test("pairs starts and finishes by rid, and stores a repeat once", async () => {
    const { box, request, runs } = await backup()
    const [first, second] = [randomUUID(), randomUUID()]
    await request(`${PING}/start?rid=${first}`)
    await request(`${PING}/start?rid=${second}`)
    await request(`${PING}/start`)
    box.at(box.now() + 5 * MINUTE)
    for (const _ of [1, 2]) await request(`${PING}/3?rid=${first.toUpperCase()}`)
    await request(PING)
    const [unnamed, open, named, ...others] = await runs("backup")
    expect([unnamed.outcome, open.outcome, named.outcome, others]).toEqual(["ok", "running", "failed", []])
    expect(named.durationMs).toBeGreaterThanOrEqual(5 * MINUTE - 10)
  })

  test("a rid names a run of its own job only", async () => {
    const { request, runs } = await backup("", "  other:")
    const rid = randomUUID()
    await request(`/ping/${KEY}/other/start?rid=${rid}`)
    await request(`${PING}/fail?rid=${rid}`)
    expect(await runs("other")).toMatchObject([{ outcome: "running" }])
    expect(await runs("backup")).toMatchObject([{ outcome: "failed" }])
  })

  test("a start with no finish is lost after the timeout, and a late finish is still taken", async () => {
    const { box, request, runs, codes } = await backup("timeout: 10m")
    const rid = randomUUID()
    await request(`${PING}/start?rid=${rid}`)
    box.at(box.now() + 30 * MINUTE)
    expect(await codes()).toEqual(["backup lost"])
    await request(`${PING}?rid=${rid}`)
    expect(await runs("backup")).toMatchObject([{ outcome: "ok" }])
  })

  test("keeps at most 100 starts open", async () => {
    const { request, runs } = await backup()
    await Promise.all(Array.from({ length: 120 }, () => request(`${PING}/start`)))
    const outcomes = (await runs("backup")).map(({ outcome }) => outcome)
    expect(outcomes).toEqual([...Array(100).fill("running"), ...Array(20).fill("lost")])
  })

  test("a log ping is a note, and no run", async () => {
    const { request, runs, get } = await backup()
    await request(`${PING}/log`, { body: "half way" })
    expect(await runs("backup")).toEqual([])
    expect((await get("/api/jobs/backup/notes")).notes).toMatchObject([{ text: "half way" }])
  })

  test("create=1 makes a job, but not from a request that is refused", async () => {
    const { box, request, get } = await backup()
    expect((await request(`/ping/${KEY}/refused/999?create=1`)).status).toBe(400)
    expect(await request(`/ping/${KEY}/fresh?create=1`)).toMatchObject({ status: 201, body: "Created" })
    expect((await request(`/ping/${KEY}/fresh?create=1`)).status).toBe(200)
    expect((await get("/api/status")).jobs).toMatchObject([
      { name: "backup" },
      { name: "fresh", schedule: ["every 1d"] },
    ])
    expect((await box.json("runs", "fresh")).runs).toHaveLength(2)
  })

  test("a slug finds a name with capitals and dots, unless two fit", async () => {
    const { request } = await backup("", "  Db.Dump:\n  A.b:\n  a.B:")
    expect((await request(`/ping/${KEY}/db-dump`)).status).toBe(200)
    expect(await request(`/ping/${KEY}/a-b`)).toMatchObject({ status: 409, body: "ambiguous slug" })
  })
})

test("Uptime Kuma's protocol works with an old token", async () => {
  const box = sandbox({
    "stopgap.yaml": "env_file: .env\njobs: { router: { ping_id: '${PUSH}' } }",
    ".env": "PUSH=Xy12AbCd34",
  })
  const { request, runs } = await served(box)
  const push = async (rest: string) => {
    const { status, body } = await request(`/api/push/${rest}`)
    return [status, JSON.parse(body)]
  }
  expect(await push("Xy12AbCd34?status=up&msg=OK&ping=")).toEqual([200, { ok: true }])
  expect(await push("Xy12AbCd34?status=UP&msg=disk+full&ping=12.5ms")).toEqual([200, { ok: true }])
  expect(await push("Xy12AbCd34?ping=-1")).toEqual([
    404,
    { ok: false, msg: "Invalid ping value. Must be between 0 and 100000000000 ms." },
  ])
  expect(await push("other")).toEqual([404, { ok: false, msg: "Monitor not found or not active." }])
  expect(await runs("router")).toMatchObject([
    {
      outcome: "failed",
      reason: expect.stringContaining("disk full"),
      notes: ["disk full", "ping: 12.5 ms"],
    },
    { outcome: "ok", notes: [] },
  ])
})

describe("a ping's body", () => {
  test("goes through the audit, wherever its report lines stand", async () => {
    const { request, last } = await backup("counts: { rows: { min: 1 } }")
    await request(PING, {
      body: `${"noise\n".repeat(50_000)}Skipped 3 duplicates\r\ncount rows 124\r\ncount me in\n`,
    })
    expect(await last()).toMatchObject({ outcome: "ok", counts: { rows: 124 }, trigger: "ping" })
    await request(PING, { body: "count rows 0" })
    expect((await last()).outcome).toBe("unproven")
    await request(PING)
    expect((await last()).reason).toBe("the count rows never came")
  })

  test("counts also in a start or a note, for the run that is open", async () => {
    const { request, last } = await backup("cursor: { order: integer }, counts: { rows: { take: sum } }")
    await request(`${PING}/log`, { body: "count rows 1000" })
    await request(`${PING}/start`, { body: "version v1" })
    await request(`${PING}/log`, { body: "count rows 100\ncursor 20" })
    expect((await last()).outcome).toBe("running")
    await request(PING, { body: "count rows 24\ncursor 9" })
    expect(await last()).toMatchObject({
      outcome: "ok",
      counts: { rows: 124 },
      cursor: { value: "20", version: "v1" },
    })
  })

  test("is read by from_log, kept as the output, and redacted", async () => {
    const { request, last, get } = await backup("counts: { rows: { from_log: 'loaded (\\d+)' } }")
    await request(PING, {
      body: "postgres://app:hunter22@db/x\nloaded 7",
      headers: { "transfer-encoding": "chunked" },
    })
    expect((await last()).counts).toEqual({ rows: 7 })
    expect((await get("/api/runs/backup")).output.head).toBe("postgres://app:[redacted]@db/x\nloaded 7")
  })

  test("moves the cursor and the stamp, and a new version blocks", async () => {
    const { box, request, last } = await backup("cursor: { order: integer }, stamp: stamp.json")
    await request(PING, { body: "version v1\ncursor 20" })
    expect(JSON.parse(box.read("stamp.json"))).toMatchObject({ cursor: "20", version: "v1" })
    await request(PING, { body: "version v2\ncursor 3" })
    expect(await last()).toMatchObject({ outcome: "blocked", cursor: { value: "20" } })
  })

  test.each([{}, { "transfer-encoding": "chunked" }])(
    "is refused past the limit, with the headers %o",
    async (headers) => {
      const { request, runs } = await backup()
      expect((await request(PING, { headers, body: Buffer.alloc(LARGEST_PING_BYTES + 1, "x") })).status).toBe(
        413,
      )
      expect((await request(PING, { headers, body: Buffer.alloc(LARGEST_PING_BYTES, "x") })).status).toBe(200)
      expect(await runs("backup")).toHaveLength(1)
    },
  )
})

test("a ping is answered at once, and its job's datasets are audited afterwards", async () => {
  const dataset = `datasets:\n  dump: { command: "until [ -e go ]; do sleep 0.1; done; cat dump.json", format: json }`
  const { box, request, last } = await backup("produces: [dump]", dataset)
  box.write("dump.json", "[]")
  expect((await request(PING)).status).toBe(200)
  expect((await last()).outcome).toBe("running")
  box.write("go", "")
  await eventually(async () => expect((await last()).outcome).toBe("unproven"))
  box.write("dump.json", '[{"id":1}]')
  await request(PING)
  await eventually(async () => expect((await last()).outcome).toBe("ok"))
})

test.each([[[]], [["/start"]]])(
  "a run that waits for its audit is not taken for the next ping's, after %j",
  async (before) => {
    const dataset = `datasets:\n  dump: { command: "until [ -e go ]; do sleep 0.1; done; echo id; echo 1", format: csv }`
    const { box, request, runs, codes } = await backup("produces: [dump]", dataset)
    for (const suffix of [...before, "", "/fail"]) await request(PING + suffix)
    box.write("go", "")
    await eventually(async () =>
      expect((await runs("backup")).map(({ outcome }) => outcome)).toEqual(["failed", "ok"]),
    )
    expect(await codes()).toEqual(["backup failed"])
  },
)

test("a failure is told once, and so is its recovery", async () => {
  const phone = await httpServer()
  const { request } = await backup("notify: [phone]", `channels: { phone: { webhook: "${phone.url}" } }`)
  await request(`${PING}/2`, { body: "disk full" })
  await eventually(() => expect(phone.requests).toHaveLength(1))
  await request(`${PING}/2`)
  await request(PING)
  await eventually(() => expect(phone.requests).toHaveLength(2))
  expect(phone.requests.map(({ body }) => body)).toEqual([
    expect.stringContaining("disk full"),
    expect.stringMatching(/recovered/i),
  ])
})

test("a store that cannot be written gives 503, and the server carries on", async () => {
  const { box, request, runs, warnings } = await backup()
  const { store } = await box.open()
  await store.run("CREATE TRIGGER full BEFORE INSERT ON runs BEGIN SELECT RAISE(ABORT, 'disk is full'); END")
  expect(await request(PING)).toMatchObject({ status: 503, headers: { "retry-after": "10" } })
  expect((await request(PING)).status).toBe(503)
  await store.run("DROP TRIGGER full")
  expect((await request(PING)).status).toBe(200)
  expect(await runs("backup")).toHaveLength(1)
  expect(warnings).toEqual([expect.stringContaining("disk is full")])
})

test("an audit that is cut off after its commit, and done again, leaves one run", async () => {
  const { box, request, runs } = await backup("produces: [dump]", "datasets: { dump: { file: dump.csv } }")
  box.write("dump.csv", "id\n1\n")
  const { store } = await box.open()
  await store.run(`CREATE TRIGGER cut BEFORE DELETE ON documents WHEN old.kind = 'ping-audit'
    BEGIN SELECT RAISE(ABORT, 'cut off'); END`)
  await request(`${PING}/start`)
  await request(PING)
  expect((await box.stopgap("tick")).stderr).toContain("cut off")
  await store.run("DROP TRIGGER cut")
  await box.stopgap("tick")
  expect(await runs("backup")).toMatchObject([{ outcome: "ok" }])
})

test("a ping's datasets are audited by the machine that they are on", async () => {
  const dataset = "datasets: { dump: { file: dump.csv, host: nas } }"
  const { box, request, last } = await backup("produces: [dump]", dataset)
  await request(PING)
  await box.stopgap("tick")
  expect((await last()).outcome).toBe("running")
  box.write("dump.csv", "id\n1\n")
  await box.start(["tick"], { env: { STOPGAP_HOST: "nas" } }).ended
  expect((await last()).outcome).toBe("ok")
})

test("while the store is busy, pings past the queue's limit get 503, and the server recovers", async () => {
  const { box, url, request } = await backup()
  const database = openSqlite(box.path(".stopgap/stopgap.db"), { busyMs: 0 })
  await request(PING)
  await eventually(() => database.exec("BEGIN IMMEDIATE"))
  const crowd = connect(Number(new URL(url).port), "127.0.0.1").resume()
  onTestFinished(() => void crowd.destroy())
  crowd.write(`GET ${PING} HTTP/1.1\r\nHost: localhost\r\n\r\n`.repeat(MOST_WAITING_PINGS))
  await eventually(async () =>
    expect(await request(PING, { timeout: 500 })).toMatchObject({
      status: 503,
      body: "not recorded: too many pings are waiting",
    }),
  )
  database.close()
  await eventually(async () => expect((await request(PING)).status).toBe(200))
})

test("unknown URLs get 429 after a hundred, while a right one still passes", async () => {
  const box = sandbox({ "stopgap.yaml": `jobs: { backup: { ping_id: ${ID} } }` })
  const now = Date.now()
  const { request } = await served(box, { clock: () => now })
  const replies = await Promise.all(Array.from({ length: 105 }, () => request("/api/push/mistyped")))
  expect(replies.filter(({ status }) => status === 429)).toHaveLength(5)
  expect((await request(PING)).status).toBe(200)
})

test("every acknowledged ping is there after kill -9 under load", async () => {
  const box = sandbox({ "stopgap.yaml": `jobs: { backup: { ping_id: ${ID} } }` })
  const { request, child, ended } = await serving(box)
  const acknowledged: number[] = []
  let sent = 0
  const client = async () => {
    while (sent < 5000) {
      const number = sent++
      if ((await request(PING, { body: `note ${number}` })).status === 200) acknowledged.push(number)
      if (acknowledged.length >= 300) child.kill("SIGKILL")
    }
  }
  await Promise.allSettled(Array.from({ length: 32 }, client))
  expect((await ended).signal).toBe("SIGKILL")
  const { runs } = await box.json("runs", "backup", "--limit", "5000")
  expect(runs.map(({ notes }) => Number(notes[0]))).toEqual(expect.arrayContaining(acknowledged))
})

describe("url", () => {
  const pathOf = async (box, ...args: string[]) => new URL((await box.json("url", ...args)).url).pathname

  test("works before the server has ever started, and survives a rename", async () => {
    const box = sandbox({ "stopgap.yaml": "jobs: { backup: }" })
    const { stdout } = await box.stopgap("url", "backup")
    expect(stdout).toMatch(/^http:\/\/127\.0\.0\.1:4780\/ping\/[0-9a-f-]{36}\n$/)
    box.write("stopgap.yaml", "jobs: { nightly: { was: backup } }")
    await box.stopgap("tick")
    box.write("stopgap.yaml", "jobs: { nightly: }")
    const { url, request, runs } = await served(box)
    const { pathname } = new URL(stdout)
    await request(pathname)
    expect(await runs("nightly")).toHaveLength(1)
    expect((await box.json("url", "nightly")).url).toBe(url + pathname)
  })

  test("makes a job with no config, and --rotate ends the old URL", async () => {
    const box = sandbox()
    const old = await pathOf(box, "router", "--expected", "every 5m")
    const rotated = await pathOf(box, "router", "--rotate")
    const key = await pathOf(box, "--key")
    const { request } = await served(box)
    const paths = [old, rotated, `${key}/router`, `${rotated}/router`, key.replace("/ping/", "/api/push/")]
    expect(await Promise.all(paths.map(async (path) => (await request(path)).status))).toEqual([
      404, 200, 200, 404, 404,
    ])
  })

  test("names the nearest job after a typo", async () => {
    const box = sandbox({ "stopgap.yaml": "jobs: { backup: }" })
    expect(await box.stopgap("url", "bakup")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"backup"'),
    })
  })
})

test.skipIf(!installed("curl", "pings by curl") || !installed("wget", "pings by wget"))(
  "curl and wget work as they are",
  async () => {
    const { box, url, runs } = await backup()
    const { code, stdout } = await box.sh(`set -e
    curl -fsS -m 10 --retry 5 ${url}${PING}/start
    { seq 300000; echo count rows 5; } | curl -fsS --data-binary @- ${url}${PING}/$?
    wget -q -O - --post-data 'count rows 6' ${url}${PING}`)
    expect([code, stdout]).toEqual([0, "OKOKOK"])
    expect((await runs("backup")).map(({ counts }) => counts.rows)).toEqual([6, 5])
  },
)
