import { pathToFileURL } from "node:url"
import { describe, expect, test } from "vitest"
import { DAY, MINUTE } from "../src/core/time.ts"
import { seriousViolations, servedIn, sharedBrowser } from "./support/browser.ts"
import { httpServer } from "./support/http-server.ts"
import { sandbox } from "./support/sandbox.ts"

const browser = sharedBrowser("the age line in a browser")

const NOW = Date.parse("2026-10-16T12:00:00Z")
const SENTENCE = "History stops at 3 Aug 2026, 74 days ago."

async function shop() {
  const box = sandbox({
    "stopgap.yaml": `
timezone: Europe/Berlin
jobs: { backup: { run: "true" } }
datasets:
  groceries: { file: receipts.csv, date: bought_on, max_age: 80d, public: true }
  wages: { file: receipts.csv, date: bought_on }
  undated: { file: receipts.csv, date: item, public: true }
  gone: { file: private-folder/gone.csv, public: true }
`,
    "receipts.csv": "bought_on,item\n2026-01-05,flour\n2026-08-03,milk\n",
  })
  box.at(NOW)
  await box.stopgap("check")
  return box
}

test("a public dataset's age needs no token, and gives away nothing else", async () => {
  const { url } = await servedIn(await shop())
  const reply = await fetch(`${url}/age/groceries.json`)
  expect(reply.headers.get("cache-control")).toBe("no-store")
  expect(await reply.json()).toMatchObject({
    state: "fresh",
    rows: 2,
    oldest: "2026-01-05",
    newest: "2026-08-03",
    days: 74,
    sentence: SENTENCE,
    warning: null,
  })

  const badge = await fetch(`${url}/age/groceries.svg`)
  expect(badge.headers.get("content-type")).toBe("image/svg+xml")
  expect(await badge.text()).toContain("3 Aug 2026, 74 days ago")

  const answer = (file: string) =>
    fetch(`${url}/age/${file}`).then(async (it) => `${it.status} ${await it.text()}`)
  expect(await answer("wages.json")).toMatch(/^404/)
  expect(await answer("wages.json")).toBe(await answer("nothing.json"))
  expect(await answer("gone.json")).toContain("Age unknown.")
  expect(await answer("gone.json")).not.toContain("private-folder")
  expect(await answer("undated.json")).toContain('"undated"')
  expect(await answer("undated.json")).not.toMatch(/flour|milk|item/)
})

test("the Markdown line says which day it counted from", async () => {
  const box = await shop()
  expect((await box.stopgap("age", "groceries", "--format", "markdown")).stdout).toBe(
    `${SENTENCE} (As of 16 Oct 2026.)\n`,
  )
  box.write("export", box.read("receipts.csv"))
  const stale = await box.sh(
    "stopgap age export --date bought_on --max-age 45d --format csv --format markdown",
  )
  expect(stale).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("**That is over its limit of 45d.**"),
  })
})

test("status --html for one name holds nothing of the others", async () => {
  const box = await shop()
  expect((await box.stopgap("status", "groceries", "--html", "one.html")).code).toBe(0)
  expect(box.read("one.html")).toContain("All is well")
  expect(box.read("one.html")).not.toMatch(/wages|private-folder|backup/)
})

test("status --html names a file that it cannot write", async () => {
  const box = await shop()
  expect(await box.stopgap("status", "--html", "receipts.csv/status.html")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Cannot write receipts.csv/status.html"),
  })
})

describe.skipIf(!browser.isInstalled)("in a browser", () => {
  async function pageAt(address: string, time: number) {
    const page = await browser.newPage({ timezoneId: "Pacific/Auckland" })
    await page.clock.install({ time })
    await page.goto(address)
    return page
  }

  test("one tag on another site counts the days itself, and says age unknown once the server is gone", async () => {
    const server = await servedIn(await shop())
    const html = `<script src="${server.url}/age.js" data-dataset="groceries"></script><stopgap-age dataset="groceries"></stopgap-age>`
    const site = await httpServer((_, response) =>
      response.setHeader("content-type", "text/html").end(`<body>${html}`),
    )
    const page = await pageAt(site.url, NOW)
    const bothSay = (text: string) =>
      expect
        .poll(() => page.locator("stopgap-age").allInnerTexts(), { timeout: 60_000 })
        .toEqual([text, text])
    await bothSay(SENTENCE)

    await page.clock.fastForward(10 * DAY)
    await bothSay("History stops at 3 Aug 2026, 84 days ago. That is over its limit of 80d.")

    await server.close()
    await page.clock.fastForward(MINUTE)
    await bothSay("Age unknown.")
  })

  test("the HTML line goes on counting with no server", async () => {
    const box = await shop()
    await box.sh("for name in groceries wages; do stopgap age $name --format html; done > page.html")
    const page = await pageAt(pathToFileURL(box.path("page.html")).href, NOW + 7 * DAY)
    await page.locator("stopgap-age[state=stale]", { hasText: "81 days ago" }).waitFor()
    await page.locator("stopgap-age[state=fresh]", { hasText: "81 days ago" }).waitFor()
  })

  test("status --html is one file, which ages itself", async () => {
    const box = await shop()
    await box.stopgap("run", "backup")
    await box.stopgap("status", "--html", "www/status.html")
    expect(box.read("www/status.html")).not.toMatch(/(src|href)="(?!#|data:)/)

    const page = await pageAt(pathToFileURL(box.path("www/status.html")).href, NOW + 10 * MINUTE)
    const warning = page.getByText("This page is out of date.")
    expect(await page.innerText("#dataset-groceries")).toContain(SENTENCE)
    expect(await warning.isVisible()).toBe(false)

    await page.clock.fastForward(3 * DAY)
    await warning.waitFor()
    expect(await page.innerText("#dataset-groceries")).toContain("77 days ago")
    expect(await page.innerText("#job-backup")).toContain("3 days ago")
    await page.clock.resume()
    expect(await seriousViolations(page)).toEqual([])
  })
})
