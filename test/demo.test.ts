import { mkdirSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test, vi } from "vitest"
import { installed } from "./support/installed.ts"
import { installPackage } from "./support/installed-package.ts"
import { sandbox } from "./support/sandbox.ts"

/** A user with a project and settings of their own, none of which the demo may use or change. */
function user() {
  const box = sandbox({ "stopgap.yaml": "jobs: { own: }" })
  mkdirSync(box.path("tmp"))
  const env = { TMPDIR: box.path("tmp"), STOPGAP_STORE: box.path("own.db"), GIT_DIR: box.path("own.git") }
  const listing = () => [readdirSync(box.dir), readdirSync(box.path("tmp")), readdirSync(box.env.HOME)]
  return { box, env, listing }
}

describe.skipIf(!installed("git", "the demo"))("the demo", () => {
  test("from an installed package and without a terminal, it shows each incident, exits 0 and leaves nothing", async () => {
    const { box, env, listing } = user()
    const program = join(installPackage(box.dir), "dist/stopgap.cjs")
    const before = listing()
    // The month takes in the end of summer time.
    box.at("2026-11-10T09:00Z")
    const { code, stdout, stderr } = await box.sh(`${program} demo`, { env: { ...env, TZ: "Europe/Berlin" } })

    expect({ code, stderr }).toEqual({ code: 0, stderr: "" })
    expect(listing()).toEqual(before)
    const [story, open] = stdout.split("Open now")
    expect(story.match(/(?<=^ {4})\S+/gm), story).toEqual([
      ...["unproven", "unproven", "broken-reference", "unproven", "ok", "diverged", "unscheduled"],
      ...["swollen", "stale", "ok", "missed"],
      ...["stale", "unsynced", "placeholder"],
      ...["delivered", "blocked", "missed", "ok"],
      ...["history-lost", "history-lost", "id-reopened", "retired", "closed", "id-reopened"],
    ])
    for (const words of ["69 of the 110", "is 492", "28 Aug 2026, 74 days ago", "nothing new for 3 days"])
      expect(story).toContain(words)
    expect(stdout.split("\n").filter((line) => line.length > 100)).toEqual([])
    expect(open).toMatch(/blocked +inbox/)
    expect(open).not.toContain("standup")
  })

  test("it serves the dashboard behind a link that logs in, and clears up after Ctrl-C", async () => {
    const { box, env, listing } = user()
    const before = listing()
    const { child, seen, ended } = box.start(["demo", "--serve"], { env })
    await vi.waitFor(() => expect(seen.stdout).toContain("Ctrl-C"), { timeout: 110_000, interval: 200 })

    const link = new URL(/http:\S+/.exec(seen.stdout)[0])
    const get = (url: URL | string, cookie = "") => fetch(url, { redirect: "manual", headers: { cookie } })
    const cookie = (await get(link)).headers.getSetCookie()[0].split(";")[0]
    expect((await get(`${link.origin}/api/status`)).status).toBe(401)
    const page = async (path: string) => (await get(link.origin + path, cookie)).text()
    expect(await page("/")).toContain("import-runbooks")
    const status = await page("/api/status")
    expect(status).toContain("Only owner has ever started it")
    expect(status).not.toContain(box.env.USER)

    child.kill("SIGINT")
    expect(await ended).toMatchObject({ code: 0, stderr: "" })
    expect(listing()).toEqual(before)
  })

  test.each([
    ["SIGINT", 130],
    ["SIGHUP", 129],
  ] as const)("%s during the replay stops it, and it clears up", async (signal, code) => {
    const { box, env, listing } = user()
    const before = listing()
    const { child, ended } = box.start(["demo"], { env })
    await vi.waitFor(() => expect(listing()).not.toEqual(before), 60_000)
    child.kill(signal)
    expect(await ended).toMatchObject({ code, stdout: "" })
    expect(listing()).toEqual(before)
  })
})
