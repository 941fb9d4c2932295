import type { Page } from "playwright-core"
import { describe, expect, test } from "vitest"
import { DAY, HOUR } from "../src/core/time.ts"
import { observeDatasets } from "../src/measure/observe.ts"
import { listMessages } from "../src/outbox/manage.ts"
import { send } from "../src/outbox/send.ts"
import { nodeRecords } from "../src/store/nodes.ts"
import { cursorReport } from "../src/watch/decisions.ts"
import { listMutes } from "../src/watch/mutes.ts"
import { seriousViolations, servedIn, sharedBrowser } from "./support/browser.ts"
import { handoverBox, TRACKER } from "./support/handover.ts"
import { recordRun } from "./support/history.ts"
import { type Sandbox, sandbox } from "./support/sandbox.ts"
import { sharedPostgres } from "./support/stores.ts"

const browser = sharedBrowser("the dashboard")
const postgres = sharedPostgres("the page of nodes")

const MARKUP = "<b id=markup>bold</b><script>document.title='ran'</script>"

const JOBS = `
  backup: { run: echo backed up, expected: every 1d }
  inbox: { run: "true", cursor: { order: integer } }
  standup: { run: "true", once_per: day }
  prices: { run: "true" }
  stocktake: { by: buyer }`

const WHOLE_SHOP = `
notify: phone
channels: { phone: { command: cat } }
jobs: ${JOBS}
  import: { run: "true", reads: [vault], produces: [runbooks] }
datasets:
  vault: { notes: vault, key: path, external: true }
  runbooks: { file: runbooks.csv, key: path, mirrors: vault, compare: keys }
readers:
  runbook-page: { kind: screen, reads: [runbooks] }
`

/** A shop with one of each kind of trouble, and a page that is logged in to it. */
async function dashboard(config = `channels: { down: { command: exit 1 } }\njobs: ${JOBS}`) {
  const box = sandbox({
    "stopgap.yaml": config,
    "vault/disk.md": `---\nservice: nas\ntitle: Replace a disk\n---\nSee **first** [the power](power.md). ${MARKUP}\n`,
    "vault/power.md": "---\nservice: all\ntitle: After a power cut\n---\nWait.\n",
    "vault/till.md": "---\nservice: till\ntitle: Restart the till\n---\nHold its button.\n",
    "runbooks.csv": `path,title\ndisk.md,${MARKUP}\n`,
  })
  const project = await box.open()
  const daysAgo = (days: number) => box.now() - days * DAY - HOUR
  await recordRun(project, "backup", daysAgo(5), { counts: { files: 12 } })
  await recordRun(project, "backup", daysAgo(4), { counts: { files: 0 } })
  await recordRun(project, "backup", daysAgo(3), { skipped: "the disk is away" })
  const failedRun = await recordRun(project, "backup", daysAgo(0), {
    exit: 23,
    output: `\x1b[31m${MARKUP}`,
    notes: [MARKUP],
  })
  await recordRun(project, "inbox", daysAgo(1), { version: "v1", cursor: "41" })
  await recordRun(project, "inbox", daysAgo(0), { version: "v2" })
  await recordRun(project, "standup", daysAgo(3), { placeholder: true })
  await recordRun(project, "standup", daysAgo(2))
  for (const [days, rows] of [
    [3, 200],
    [2, 210],
    [1, 205],
    [0, 492],
  ])
    await recordRun(project, "prices", daysAgo(days), { counts: { rows } })
  await observeDatasets(project, Object.keys(project.plan.datasets))

  return { box, project, failedRun, ...(await loggedIn(box)) }
}

async function loggedIn(box: Sandbox) {
  const server = await servedIn(box)
  const page = await browser.newPage({ baseURL: server.url })
  await page.goto(server.loginUrl)
  return { server, page }
}

/** It passes axe when light and wide and when dark and narrow, fits a phone, and keeps markup as text. */
async function expectSoundPage(page: Page, path: string, text: string) {
  await page.setViewportSize({ width: 1280, height: 800 })
  await page.emulateMedia({ colorScheme: "light" })
  await page.goto(path)
  await page.locator("main", { hasText: text }).waitFor()
  expect(await page.locator("#markup, main script").count(), path).toBe(0)
  expect(await seriousViolations(page), path).toEqual([])

  await page.setViewportSize({ width: 360, height: 800 })
  await page.emulateMedia({ colorScheme: "dark" })
  expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360)
  expect(await seriousViolations(page), `${path}, dark and narrow`).toEqual([])
}

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click()
const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).first().click()
const rowsShown = (page: Page) =>
  page.waitForSelector("#rows:not([aria-busy])").then(() => page.locator("#rows tbody th").allInnerTexts())

describe.skipIf(!browser.isInstalled)("the dashboard", () => {
  test("the overview leads with findings, and shows the runs that never came", async () => {
    const { page } = await dashboard(WHOLE_SHOP)

    const finding = await page.locator(".findings li", { hasText: "diverged" }).innerText()
    expect(finding).toMatch(/1 of the 3 rows in vault.*stopgap diff vault runbooks.*Affects\s+runbook-page/s)
    const marks = page.locator("#job-backup .mark[data-tip]")
    expect(await marks.evaluateAll((all) => all.map(({ classList }) => classList[1]))).toEqual([
      "ok",
      "nothing",
      "skipped",
      "missed",
      "missed",
      "failed",
    ])
    const looks = await marks.evaluateAll((all) =>
      all.map((mark) => getComputedStyle(mark).background + getComputedStyle(mark).boxShadow),
    )
    expect(new Set(looks).size).toBe(5)

    await marks.last().hover()
    expect(await page.innerText("#tip")).toContain("exited 23")
    await marks.last().click()
    await page.getByRole("heading", { name: "Output" }).waitFor()
  })

  test("every page passes axe, fits a phone, loads nothing from elsewhere and keeps markup as text", async () => {
    const { page, project, server, failedRun } = await dashboard(WHOLE_SHOP)
    await send(project, { channel: "phone", id: "note-1", body: MARKUP })
    const origins = new Set<string>()
    page.on("request", (request) => origins.add(new URL(request.url()).origin))
    const pages = {
      "/": "things need attention",
      "/jobs/standup": "placeholder",
      "/jobs/inbox": "41 under v1",
      "/jobs/prices": "accepted: 100 to 420",
      [`/runs/${failedRun}`]: MARKUP,
      "/datasets/runbooks": MARKUP,
      "/datasets/runbooks/differences": "2 missing",
      "/datasets/vault/row?where=path=disk.md": MARKUP,
      "/map?without=import": "Gets old data",
      "/incidents": "exited 23",
      "/outbox": MARKUP,
      [`/jobs/${encodeURIComponent(MARKUP)}`]: MARKUP,
    }
    for (const [path, text] of Object.entries(pages)) await expectSoundPage(page, path, text)
    expect([...origins]).toEqual([server.url])
  })

  test("so does the page of handovers", async () => {
    const box = handoverBox({ "tracker.csv": TRACKER.replace(/TRK-45.*\n/, "") })
    await box.stopgap("check")
    await expectSoundPage((await loggedIn(box)).page, "/handovers?id=1.1", "1.1 is TRK-42")
  })

  test.skipIf(!postgres.isInstalled)("so does the page of nodes", async () => {
    const box = sandbox({ "stopgap.yaml": `store: ${postgres.newStore()}` })
    const node = { host: MARKUP, version: "0.1.0", startedAt: box.now() - DAY, lastSeenAt: box.now() - HOUR }
    await nodeRecords.put((await box.open()).store, [[`${MARKUP}:4780`, node]])
    await expectSoundPage((await loggedIn(box)).page, "/nodes", "silent")
  })

  test("a dataset's rows can be searched, sorted, filtered and opened as notes", async () => {
    const { page } = await dashboard(WHOLE_SHOP)
    await follow(page, "vault")
    expect(await rowsShown(page)).toEqual(["Replace a disk", "After a power cut", "Restart the till"])
    await follow(page, "title")
    await page.waitForURL(/sort=title/)
    await page.getByLabel("Search every column").fill("POWER")
    await press(page, "Show")
    await page.waitForURL(/search=POWER/)
    expect(await rowsShown(page)).toEqual(["After a power cut", "Replace a disk"])

    await follow(page, "Replace a disk")
    expect(await page.innerText(".note strong")).toBe("first")
    await follow(page, "the power")
    await page.getByRole("heading", { name: "After a power cut" }).waitFor()
    await follow(page, "all")
    await page.getByLabel("Remove the filter service=all").waitFor()
    expect(await rowsShown(page)).toEqual(["After a power cut"])
  })

  test("a job can be run, muted, accepted and marked as done", async () => {
    const { page, project } = await dashboard()
    await page.goto("/jobs/backup")
    await page.getByText("Mute", { exact: true }).press("Enter")
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await page.getByText("Mute ends in").waitFor()
    expect(await listMutes(project)).toMatchObject([{ subject: "backup" }])
    await press(page, "Unmute")
    await page.getByText("Mute", { exact: true }).waitFor()
    await press(page, "Run now")
    await page.locator(".title", { hasText: /backup\s*ok/ }).waitFor()

    await page.goto("/jobs/prices")
    await press(page, "Accept as normal")
    await page.locator(".findings").waitFor({ state: "detached" })

    await page.goto("/jobs/stocktake")
    await press(page, "Mark as done")
    await page.locator("#runs tbody", { hasText: /ok.*dashboard/s }).waitFor()
  })

  test("a blocked cursor can be resolved, and a bad value is refused with its cause", async () => {
    const { page, project } = await dashboard()
    await page.goto("/jobs/inbox")
    await page.getByLabel("New cursor value").fill("soon")
    await press(page, "Set")
    await page.locator("#toast", { hasText: "is not an integer" }).waitFor()
    expect(await page.getByLabel("New cursor value").inputValue()).toBe("soon")

    page.once("dialog", (question) => question.dismiss())
    await press(page, "Reset it")
    await press(page, "Keep the cursor")
    await page.getByText("kept by dashboard").waitFor()
    expect(await cursorReport(project, "inbox")).toMatchObject({
      value: "41",
      version: "v2",
      history: [{ action: "keep" }],
    })
  })

  test.each([
    ["Reset it", "reset", null],
    ["Set", "set", "7"],
  ])("the button %s ends a block", async (button, action, value) => {
    const { page, project } = await dashboard()
    await page.goto("/jobs/inbox")
    page.on("dialog", (question) => question.accept())
    await page.getByLabel("New cursor value").fill("7")
    await press(page, button)
    await page.getByText(`${action} by dashboard`).waitFor()
    expect(await cursorReport(project, "inbox")).toMatchObject({ value, version: "v2", blocked: null })
  })

  test("a waiting message can be tried again, and dropped", async () => {
    const { page, project } = await dashboard()
    await send(project, { channel: "down", id: "reply-1", body: "Hello" })
    await page.goto("/outbox")
    await press(page, "Retry")
    await page.getByText("It is being tried again.").waitFor()
    page.once("dialog", (question) => question.accept())
    await press(page, "Drop")
    await page.getByText("Nothing is waiting.").waitFor()
    expect(await listMessages(project, { state: "dropped" })).toMatchObject([{ id: "reply-1" }])
  })

  test("an open page follows another process's run, and says so loudly while the server is away", async () => {
    const { page, box, server } = await dashboard()
    const warning = page.getByText("This page is out of date.")
    await box.stopgap("run", "newcomer", "--", "true")
    await page.locator("#job-newcomer").waitFor()
    expect(await warning.isVisible()).toBe(false)

    await server.close()
    await warning.waitFor()
    await servedIn(box, Number(new URL(server.url).port))
    await warning.waitFor({ state: "hidden" })
  })

  test("a stranger gets a form that logs in", async () => {
    const server = await servedIn(sandbox({ "stopgap.yaml": "jobs: {}" }))
    const page = await browser.newPage()
    expect((await page.goto(server.url))?.status()).toBe(401)
    await page.getByLabel("Access token").fill("a guess")
    await press(page, "Log in")
    await page.getByText("That is not the access token.").waitFor()
    expect(await seriousViolations(page)).toEqual([])
    await page.getByLabel("Access token").fill(server.token.login)
    await press(page, "Log in")
    await page.getByText("stopgap run backup").waitFor()
  })
})
