import { existsSync } from "node:fs"
import { expect, test } from "vitest"
import { HOUR } from "../src/core/time.ts"
import { parseWrapperNote, WRAPPER_HEADER } from "../src/core/wrapper-note.ts"
import { httpServer } from "./support/http-server.ts"
import { sandbox } from "./support/sandbox.ts"
import { eventually, served } from "./support/serving.ts"

const PING = "/ping/5f0c1c5e-8a1d-4c55-9d0e-0a4b7c3e2f11"

/** A server, another machine, and between them a proxy that can be away. */
async function twoMachines(job = "") {
  const server = await served(
    sandbox({ "stopgap.yaml": `jobs: { backup: { ping_id: ${PING.slice(6)}, ${job} } }` }),
  )
  const forward = async ({ path, headers, body }, response) => {
    const reply = await server.request(path, { headers, body })
    response.writeHead(reply.status).end(reply.body)
  }
  const proxy = await httpServer(forward)
  const far = sandbox()
  const run = (script: string, ...flags: string[]) =>
    far.stopgap("run", "backup", "--ping", proxy.url + PING, ...flags, "--", "sh", "-c", script)
  const settled = (count: number) =>
    eventually(async () => {
      const runs = await server.runs("backup")
      expect(runs.filter(({ outcome }) => outcome !== "running")).toHaveLength(count)
      return runs
    })
  return { ...server, proxy, forward, far, run, settled }
}

test("reports the run, its evidence and its output, and keeps no store", async () => {
  const { run, far, get, settled } = await twoMachines(
    "counts: { rows: { min: 1 }, files: { from_log: 'copied (\\d+)' } }",
  )
  const ended = await run("echo count rows 5 > $STOPGAP_REPORT; echo skipped 3 files; echo copied 9")
  expect(ended).toMatchObject({ code: 0, stdout: "skipped 3 files\ncopied 9\n" })
  expect(await settled(1)).toMatchObject([{ outcome: "ok", counts: { rows: 5, files: 9 }, user: "operator" }])
  expect((await get("/api/runs/backup")).output.head).toBe(ended.stdout)
  expect(existsSync(`${far.env.HOME}/.local/state/stopgap/stopgap.db`)).toBe(false)
})

test("a failure and the wrapper's own verdict arrive as they were", async () => {
  const { run, settled } = await twoMachines()
  expect((await run("exit 3")).code).toBe(3)
  expect((await run("echo ERROR", "--fail-if", "ERROR")).code).toBe(65)
  expect(await settled(2)).toMatchObject([
    { outcome: "unproven", reason: "its output matched fail_if: ERROR" },
    { outcome: "failed", exitCode: 3 },
  ])
})

test("output too long to send is never passed by a fail_if that has not seen it", async () => {
  const { run, settled } = await twoMachines("fail_if: ERROR")
  await run("echo ERROR; seq 200000")
  expect(await settled(1)).toMatchObject([
    { outcome: "unproven", reason: expect.stringContaining("too long") },
  ])
})

test("while the server is away the job runs, and its record arrives later, once, in its true place", async () => {
  const { run, far, proxy, forward, settled } = await twoMachines()
  proxy.answer = (_, response) => response.writeHead(502).end()
  far.at(Date.now() - HOUR)
  const away = await run("echo done")
  expect(away).toMatchObject({ code: 0, stdout: "done\n" })
  expect(away.stderr).toMatch(/^stopgap: .*kept on this host.*\n$/)
  // The process that the first run left behind keeps that run's clock, so it must not be the one that gets through.
  const isFirstRun = ({ path }) => path.endsWith(new URL(proxy.url + proxy.requests[0].path).search)
  proxy.answer = (request, response) =>
    isFirstRun(request) && parseWrapperNote(request.headers[WRAPPER_HEADER]).age < HOUR / 2
      ? response.writeHead(502).end()
      : forward(request, response)
  far.at(Date.now())
  await run("exit 1")
  await run("exit 2")
  const runs = await settled(3)
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([2, 1, 0])
  expect(Date.now() - Date.parse(runs[2].startedAt)).toBeGreaterThan(HOUR - 1000)
})

test("a record arrives soon after the server is back, without another run", async () => {
  const { run, proxy, forward, settled } = await twoMachines()
  proxy.answer = (_, response) => response.writeHead(503).end()
  await run("true")
  await eventually(() => expect(proxy.requests.length).toBeGreaterThan(2))
  proxy.answer = forward
  expect(await settled(1)).toMatchObject([{ outcome: "ok" }])
})

test("a record with a wrong path is named, and holds up no other job's", async () => {
  const { run, far, proxy, settled } = await twoMachines()
  const wrong = await far.stopgap("run", "other", "--ping", `${proxy.url}/pnig/x`, "--", "true")
  expect(wrong.stderr).toMatch(/answered 401|slow to answer/)
  expect((await run("true")).stderr).not.toContain("401")
  expect(await settled(1)).toMatchObject([{ outcome: "ok" }])
})

test("a server that does not answer is not waited for, and still gets the record", async () => {
  const { run, proxy, forward, settled } = await twoMachines()
  let release: (value?: unknown) => void
  const isReleased = new Promise((resolve) => {
    release = resolve
  })
  proxy.answer = (request, response) => isReleased.then(() => forward(request, response))
  expect(await run("true")).toMatchObject({ code: 0, stderr: expect.stringContaining("slow to answer") })
  release()
  expect(await settled(1)).toMatchObject([{ outcome: "ok" }])
})

test("a wrong URL is named, and does not stop the job", async () => {
  const far = sandbox()
  expect(await far.stopgap("run", "backup", "--ping", "", "--", "echo", "done")).toMatchObject({
    code: 0,
    stdout: "done\n",
    stderr: expect.stringContaining("is not reported"),
  })
})

test("a job that needs stored state is refused", async () => {
  const far = sandbox({ "stopgap.yaml": "jobs: { inbox: { run: touch ran, cursor: { order: integer } } }" })
  expect((await far.stopgap("run", "inbox", "--ping", "http://127.0.0.1:1/ping/x")).code).toBe(69)
  expect(existsSync(far.path("ran"))).toBe(false)
})
