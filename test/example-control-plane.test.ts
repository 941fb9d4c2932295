import { spawn } from "node:child_process"
import { once } from "node:events"
import { rmSync } from "node:fs"
import { expect, onTestFinished, test } from "vitest"
import { freePort } from "./support/database-server.ts"
import { example } from "./support/example.ts"

/** The runbooks example as its README sets it up, with its page running. */
async function controlPlane(imports: number) {
  const box = example("runbooks")
  const url = `http://127.0.0.1:${await freePort()}`
  box.write("page.env", `PAGE_URL=${url}\n`)
  await box.sh("node setup.mjs")
  const page = spawn(process.execPath, [box.path("serve-page.mjs")], { env: box.env })
  onTestFinished(() => void page.kill())
  await once(page.stdout, "data")
  const run = async (job: string, env = {}) => box.start(["run", job], { env }).ended
  for (const job of [...Array(imports).fill("import-pages"), "publish-pages"])
    expect(await run(job)).toMatchObject({ code: 0, stderr: "" })
  const get = (path: string) => fetch(url + path)
  return { box, run, get, html: async (path: string) => (await get(path)).text() }
}

test("when 368 help pages land in the vault, the 492 rows never reach the page", async () => {
  const { box, run, html } = await controlPlane(3)
  await box.sh("node add-notes.mjs help")
  expect(await run("import-pages")).toMatchObject({
    code: 65,
    stderr: expect.stringContaining("492 rows, far above the usual 124"),
  })
  expect((await run("publish-pages")).code).toBe(0)
  expect(await html("/")).toContain("124 of 124 pages")
  expect(await html("/?q=beeps")).toMatch(/[12] of 124 pages[\s\S]*After a power cut/)
  expect(await html('/?q="><b>')).not.toContain("<b>")
  rmSync(box.path("vault/help"), { recursive: true })
  expect((await run("import-pages")).code).toBe(0)
})

test("a new type of page is named until the page returns the same rows as the vault", async () => {
  const { box, run, get, html } = await controlPlane(1)
  await box.sh("node add-notes.mjs incident")
  expect((await run("import-pages")).code).toBe(0)
  const { findings } = await box.json("check", "pages")
  expect(findings).toMatchObject([
    { code: "broken-reference", sentence: expect.stringContaining("incident") },
  ])
  for (const path of ["power-cut.md", "about.md", "checklists/dns.md"])
    expect((await get(`/open?path=${path}`)).status).toBe(200)
  const incident = "/open?path=incidents/till.md"
  expect((await get(incident)).status).toBe(404)

  const astray = await run("publish-pages", { NAS: "not-mounted" })
  expect([astray.code, (await get("/api/pages")).status]).toEqual([65, 200])
  expect(astray.stderr).toContain("till.md")

  expect((await run("publish-pages")).code).toBe(0)
  expect(await html(incident)).toContain("Its disk was full of logs.")
  expect((await box.stopgap("diff", "vault-pages", "live-pages")).code).toBe(0)
  expect(await box.stopgap("check", "pages", "live-pages", "publish-pages")).toMatchObject({
    code: 0,
    stdout: "",
  })
})
