import axe from "axe-core"
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core"
import { afterAll, beforeAll, expect, onTestFinished } from "vitest"
import { startServer } from "../../src/server/server.ts"
import { installed } from "./installed.ts"
import type { Sandbox } from "./sandbox.ts"

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
]

/** One Chromium for the tests of a file. Use `describe.skipIf(!browser.isInstalled)`. */
export function sharedBrowser(suite: string) {
  const executablePath = installed("chromium", suite)
  let browser: Browser
  if (executablePath) {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, args: QUIET })
    })
    afterAll(() => browser?.close())
  }
  return {
    isInstalled: executablePath !== undefined,
    /** A test fails if a script on its page throws. */
    async newPage(options: BrowserContextOptions = {}) {
      const page = await browser.newPage(options)
      const errors: Error[] = []
      page.on("pageerror", (error) => errors.push(error)).setDefaultTimeout(60_000)
      onTestFinished(async () => {
        await page.close()
        expect(errors).toEqual([])
      })
      return page
    },
  }
}

/** The sandbox's server, in this process and on the sandbox's clock. */
export async function servedIn(box: Sandbox, port = 0) {
  const server = await startServer({ cwd: box.dir, env: box.env, clock: box.now, port })
  let closing: Promise<void> | undefined
  const close = () => (closing ??= server.close())
  onTestFinished(close)
  const get = (path: string) =>
    fetch(server.url + path, { headers: { authorization: `Bearer ${server.token.login}` } })
  return { ...server, close, get }
}

export async function seriousViolations(page: Page) {
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ["violations"] })`)
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
}
