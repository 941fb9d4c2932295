import { describe, expect, test } from "vitest"
import { HOUR, MINUTE } from "../src/core/time.ts"
import { REFRESH_HEADER } from "../src/server/dashboard/browser/protocol.ts"
import { nodeRecords } from "../src/store/nodes.ts"
import { servedIn } from "./support/browser.ts"
import { recordRun } from "./support/history.ts"
import { sandbox } from "./support/sandbox.ts"
import { sharedPostgres } from "./support/stores.ts"

const postgres = sharedPostgres("the list of nodes")

async function served(config: object, files: Record<string, string> = {}) {
  const box = sandbox({ "stopgap.yaml": JSON.stringify(config), ...files })
  const server = await servedIn(box)
  const html = async (path: string) => (await server.get(path)).text()
  const text = async (path: string) =>
    (await html(path))
      .replace(/<[^>]*>/g, " ")
      .replaceAll("&quot;", '"')
      .replace(/\s+/g, " ")
  return { box, server, html, text, project: server.live.project() }
}

const many = (count: number, entry: object) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`job-${index}`, entry]))

test("an unknown name gets a 404 that names the nearest", async () => {
  const { server, text } = await served({ jobs: { backup: { run: "true" } } })
  for (const path of [
    "/jobs/bakup",
    "/jobs/constructor",
    "/datasets/backup/rows",
    "/runs/none",
    "/map?around=x",
    "/map?without=x",
    "/elsewhere",
  ])
    expect((await server.get(path)).status, path).toBe(404)
  expect(await text("/jobs/bakup")).toContain('Did you mean "backup"?')
})

test("no page is shown without the token", async () => {
  const { server } = await served({ jobs: { backup: { run: "true" } } })
  for (const path of ["/", "/jobs/backup", "/map", "/pulse"])
    expect((await fetch(server.url + path)).status).toBe(401)
})

test("every page says so when the sweeps have stopped", async () => {
  const { box, server, text } = await served({ jobs: { backup: { run: "true" } } })
  await expect.poll(() => text("/"), { timeout: 60_000 }).not.toContain("never swept")
  expect(await text("/")).not.toContain("Nothing is keeping watch")
  await server.live.watcher.close(0)
  box.at(box.now() + 2 * HOUR + MINUTE)
  for (const path of ["/", "/jobs/backup", "/outbox"])
    expect(await text(path)).toContain("Nothing is keeping watch. The last sweep was 2 hours ago")
})

test("a long list of jobs is paged with the troubled first, and can be searched", async () => {
  const { box, project, html, text } = await served({ jobs: many(120, { run: "true" }) })
  await recordRun(project, "job-99", box.now() - HOUR, { exit: 1 })
  const jobsOn = async (path: string) =>
    Array.from((await html(path)).matchAll(/<tr id="job-([^"]+)"/g), ([, name]) => name)

  const pages = [await jobsOn("/"), await jobsOn("/?jobs=2"), await jobsOn("/?jobs=3")]
  expect(pages[0][0]).toBe("job-99")
  expect(new Set(pages.flat()).size).toBe(120)
  expect(await jobsOn("/?jobs=999")).toEqual(pages[2])
  expect(await jobsOn("/?jobs=-1")).toEqual(pages[0])
  expect(await jobsOn("/?search=JOB-119")).toEqual(["job-119"])
  expect(await text("/?search=nothing")).toContain("No job or dataset has")
})

test("older runs follow on without a gap or a repeat", async () => {
  const { box, project, html } = await served({ jobs: { größe: { run: "true" } } })
  const recorded: string[] = []
  for (let hours = 35; hours > 0; hours--)
    recorded.unshift(await recordRun(project, "größe", box.now() - hours * HOUR))
  const shown: string[] = []
  for (let path: string | undefined = "/jobs/größe"; path; ) {
    const page: string = await html(path)
    shown.push(...Array.from(page.matchAll(/<tr id="run-(\w+)"/g), ([, id]) => id))
    path = /href="([^"]+)">Older/.exec(page)?.[1]
  }
  expect(shown).toEqual(recorded)
})

test("the calendar shows a day as final when its sync came through on the next", async () => {
  const job = { run: "true", once_per: "day", sync: "test -e pushable", expected: "0 7 * * *" }
  const box = sandbox({ "stopgap.yaml": JSON.stringify({ jobs: { standup: job } }) })
  const runOn = (day: number) => {
    box.at(`2026-08-${day}T07:00:00Z`)
    return box.stopgap("run", "standup")
  }
  expect((await runOn(10)).code).toBe(75)
  box.write("pushable", "")
  // Enough later days that the job's state has forgotten the first.
  for (const day of [11, 13, 14, 15, 16]) await runOn(day)

  const page = await (await (await servedIn(box)).get("/jobs/standup")).text()
  const states = Array.from(page.matchAll(/data-tip="2026-08-1[0-3] · (\w+)/g), ([, state]) => state)
  expect(states).toEqual(["final", "final", "absent", "final"])
})

test("rows are paged, and one without a key opens by its place", async () => {
  const lines = Array.from({ length: 60 }, (_, index) => `item-${index},${index % 2}`)
  const { html, text } = await served(
    { datasets: { stock: { file: "stock.csv" } } },
    { "stock.csv": `name,shelf\n${lines.join("\n")}\n` },
  )
  const page = await html("/datasets/stock/rows?where=shelf=1&rows=2")
  expect(page).toContain("26–30 of 30")
  const [, link] = /href="([^"]+)">item-53</.exec(page) ?? []
  expect(await text(link.replaceAll("&amp;", "&"))).toMatch(/Row 27 of 30 .* name item-53 shelf 1/)
})

test("a dataset's trouble, and a bad filter, are shown in place of its rows", async () => {
  const { text } = await served(
    { datasets: { gone: { file: "gone.csv" }, stock: { file: "stock.csv" } } },
    { "stock.csv": "name,shelf\nflour,1\n" },
  )
  expect(await text("/datasets/gone/rows")).toContain("gone.csv")
  expect(await text("/datasets/stock/rows?sort=nam")).toContain('Did you mean "name"?')
  expect(await text("/datasets/stock/rows?search=--help")).toContain("No row matches.")
  expect(await text("/datasets/stock/rows?search=a%00")).toContain("cannot hold a NUL")
})

test("a secret in a cell is hidden", async () => {
  const { text } = await served(
    {
      env_file: ".env",
      channels: { phone: { webhook: "http://127.0.0.1:1/${HOOK_TOKEN}" } },
      datasets: { settings: { file: "settings.csv" } },
    },
    { ".env": "HOOK_TOKEN=must-not-be-shown\n", "settings.csv": "name,value\nhook,must-not-be-shown\n" },
  )
  const page = await text("/datasets/settings/rows")
  expect(page).toContain("hook")
  expect(page).not.toContain("must-not-be-shown")
})

test("a live update does not read the rows again", async () => {
  const { server, html } = await served(
    { datasets: { stock: { file: "stock.csv" } } },
    { "stock.csv": "name,shelf\nflour,1\n" },
  )
  const headers = { authorization: `Bearer ${server.token.login}`, [REFRESH_HEADER]: "1" }
  expect(await html("/datasets/stock/rows")).toContain("flour")
  expect(await (await fetch(`${server.url}/datasets/stock/rows`, { headers })).text()).not.toContain("flour")
})

test("a map that is too crowded to draw offers its parts", async () => {
  const { html } = await served({
    jobs: many(150, { run: "true", reads: ["stock"] }),
    datasets: { stock: { file: "stock.csv", external: true } },
  })
  expect(await html("/map")).toContain("/map?around=job%3Ajob-0")
  expect((await html("/map?around=job:job-0")).match(/class="edge /g)).toHaveLength(1)
})

describe.skipIf(!postgres.isInstalled)("on PostgreSQL", () => {
  test("the nodes are listed with when each was last seen", async () => {
    const { box, project, text } = await served({
      store: postgres.newStore(),
      jobs: { standup: { run: "true", once_per: "day" } },
    })
    const lastSeenAt = box.now() - 3 * HOUR
    await nodeRecords.put(project.store, [
      ["attic:4780", { host: "attic", version: "0.1.0", startedAt: lastSeenAt - HOUR, lastSeenAt }],
    ])
    await recordRun(project, "standup", lastSeenAt)
    expect(await text("/nodes")).toContain("attic:4780 Stopgap 0.1.0 silent 4 hours ago 3 hours ago")
    expect(await text("/jobs/standup")).toMatch(/Outbox Nodes .* Last ok [23] hours ago/)
  })
})
