import { existsSync, statSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { OPERATIONS } from "../src/server/api/routes.ts"
import { httpServer } from "./support/http-server.ts"
import { sandbox } from "./support/sandbox.ts"
import { eventually, served, serving } from "./support/serving.ts"

const CONFIG = `
jobs:
  import: { run: "echo count rows 124 > $STOPGAP_REPORT; touch ran" }
  broken: { run: "echo oops; exit 3", notify: [phone] }
  inbox: { run: "true", cursor: { order: integer } }
  stocktake: { by: buyer, counts: { items: { min: 1 } } }
channels:
  phone: { command: "false" }
`

describe("access", () => {
  test("needs the token on loopback too, which is kept at 0600 across restarts", async () => {
    const box = sandbox({ "stopgap.yaml": CONFIG })
    const { request, authorised, token } = await served(box)
    for (const path of ["/", "/metrics", "/api/openapi.json", "/api/nothing"])
      expect((await request(path)).status).toBe(401)
    for (const { method, path } of OPERATIONS)
      expect((await request(path.replace("{name}", "import"), { method })).status).toBe(401)
    expect((await request("/api/status", { headers: { authorization: `Bearer ${token}x` } })).status).toBe(
      401,
    )
    expect((await authorised("/api/status")).status).toBe(200)
    expect(statSync(box.path(".stopgap/token")).mode & 0o777).toBe(0o600)
    expect(box.read(".stopgap/token")).toBe(`${token}\n`)
    expect((await served(box)).token).toBe(token)
  })

  test("the login link sets a cookie, which no other site can use", async () => {
    const { server, url, request } = await served(sandbox({ "stopgap.yaml": CONFIG }))
    expect((await request("/login?token=wrong")).status).toBe(401)
    const { status, headers } = await request(server.loginUrl)
    expect([status, headers.location]).toEqual([303, "/"])
    expect(headers["set-cookie"][0]).toMatch(/HttpOnly; SameSite=Lax/)
    const [cookie] = headers["set-cookie"][0].split(";")
    const from = async (origin: string) =>
      (await request("/api/unmute/import", { body: "", headers: { cookie, origin } })).status
    expect([await from(url), await from("http://127.0.0.1:1"), await from("null")]).toEqual([200, 403, 403])
  })

  test("answers only to its own names", async () => {
    const { authorised } = await served(sandbox(), { url: "https://watch.example" })
    const as = async (host: string) => (await authorised("/api/status", { headers: { host } })).status
    expect([await as("localhost:80"), await as("watch.example"), await as("other.example")]).toEqual([
      200, 200, 403,
    ])
  })

  test("STOPGAP_TOKEN is used but never printed, and a short one is refused", async () => {
    const box = sandbox()
    const STOPGAP_TOKEN = "a-token-from-the-environment"
    const { request, authorised, seen } = await serving(box, [], { env: { STOPGAP_TOKEN } })
    expect(
      (await request("/api/status", { headers: { authorization: `Bearer ${STOPGAP_TOKEN}` } })).status,
    ).toBe(200)
    expect((await authorised("/api/status")).status).toBe(200)
    expect(seen.stdout).not.toContain(STOPGAP_TOKEN)
    expect(await box.start(["serve", "--port", "0"], { env: { STOPGAP_TOKEN: "abc" } }).ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("fewer than 16 characters"),
    })
  })

  test("a port in use is named", async () => {
    const { port } = new URL((await httpServer()).url)
    expect(await sandbox().stopgap("serve", "--port", port)).toMatchObject({
      code: 2,
      stderr: `stopgap: Port ${port} is in use. Stop what has it, or choose another with --port.\n`,
    })
  })
})

test("each route does its work, and replies as the OpenAPI document says", async () => {
  const box = sandbox({ "stopgap.yaml": CONFIG })
  const { get, post, runs } = await served(box)
  const called = new Set<string>()
  const call = async (id: string, name = "", body?: object) => {
    const { method, path, reply } = OPERATIONS.find((operation) => operation.id === id)
    const url = path.replace("{name}", name)
    called.add(id)
    return reply.parse(method === "get" ? await get(url) : (await post(url, body)).json)
  }

  await call("runJob", "import", { by: "ana" })
  await call("runJob", "broken")
  await eventually(async () =>
    expect(await call("listMessages")).toMatchObject({ messages: [{ state: "pending" }] }),
  )
  await eventually(async () => expect(await runs("import")).toMatchObject([{ outcome: "ok", user: "ana" }]))
  expect(existsSync(box.path("ran"))).toBe(true)
  expect(await call("listRuns", "import")).toEqual(await box.json("runs", "import"))
  expect(await call("runLog", "broken")).toMatchObject({ exitCode: 3, output: { head: "oops\n" } })
  expect(await call("listNotes", "broken")).toEqual({ notes: [] })
  expect((await call("listIncidents")).incidents).toContainEqual(
    expect.objectContaining({ code: "failed", state: "open" }),
  )
  expect(await call("markDone", "stocktake", { by: "-bo", counts: { items: 0 } })).toMatchObject({
    outcome: "unproven",
    user: "-bo",
  })
  expect((await call("accept", "import")).accepted).toEqual([])
  await call("resolveCursor", "inbox", { action: "set", value: "1042" })
  expect(await call("cursor", "inbox")).toMatchObject({ value: "1042", history: [{ by: "dashboard" }] })
  await call("mute", "broken", { for: "2h" })
  expect(await call("listMutes")).toEqual(await box.json("mute"))
  expect(await call("unmute", "broken")).toEqual({ mutes: [] })
  expect((await call("retryMessages")).messages).toHaveLength(1)
  expect((await call("dropMessages", "", { channel: "phone" })).messages).toHaveLength(1)
  expect(await call("check")).toEqual(await box.json("check"))
  expect(Object.keys(await call("status")).sort()).toEqual(Object.keys(await box.json("status")).sort())

  const { openapi, paths } = await get("/api/openapi.json")
  const documented = Object.values(paths).flatMap((path) =>
    Object.values(path).map(({ operationId }) => operationId),
  )
  expect([openapi, new Set(documented)]).toEqual(["3.1.0", called])
})

test("a bad request gets its cause and the next step", async () => {
  const { authorised } = await served(sandbox({ "stopgap.yaml": CONFIG }))
  const cases: [string, string | undefined, number, string][] = [
    ["/api/jobs/imprt/runs", undefined, 404, 'Did you mean "import"?'],
    ["/api/jobs/constructor/run", "", 404, "There is no job"],
    ["/api/jobs/import/runs?limit=0", undefined, 400, "limit"],
    ["/api/runs/nothing", undefined, 404, "There is no run"],
    ["/api/jobs/import/run", undefined, 404, "There is no route"],
    ["/api/jobs/import/run", "{", 400, "not JSON"],
    ["/api/jobs/import/run", '{"forse":true}', 400, "forse"],
    ["/api/jobs/import/run", " ".repeat(70_000), 413, "65,536 bytes"],
    ["/api/jobs/stocktake/run", "", 409, "nothing to run"],
    ["/api/jobs/inbox/cursor", '{"action":"set","value":"abc"}', 409, "not an integer"],
    ["/api/mute/import", '{"for":"2"}', 400, "such as 2h"],
    ["/api/outbox/drop", "{}", 400, "Give ids"],
  ]
  for (const [path, body, status, words] of cases) {
    const reply = await authorised(path, { body })
    const { error, next } = JSON.parse(reply.body)
    expect([path, reply.status, `${error} ${next}`]).toEqual([path, status, expect.stringContaining(words)])
  }
})

test("metrics show the same findings, and the counts", async () => {
  const box = sandbox({ "stopgap.yaml": CONFIG.replace(", notify: [phone]", "") })
  await box.stopgap("run", "import")
  await box.stopgap("run", "broken")
  const { request, authorised } = await served(box)
  await request("/ping/unknown")
  const { headers, body } = await authorised("/metrics")
  expect(headers["content-type"]).toContain("version=0.0.4")
  expect(body.split("\n")).toEqual(
    expect.arrayContaining([
      "stopgap_findings 1",
      'stopgap_finding{kind="job",name="broken",code="failed"} 1',
      'stopgap_job_last_counted{name="import",count="rows"} 124',
      'stopgap_pings_total{status="404"} 1',
      expect.stringMatching(/^stopgap_job_last_ok_timestamp_seconds\{name="import"\} \d{10}/),
    ]),
  )
  expect(body).not.toContain('last_ok_timestamp_seconds{name="broken"}')
})
