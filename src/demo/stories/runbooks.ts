import { rmSync } from "node:fs"
import type { Server } from "node:http"
import type { Environment } from "../../host/paths.ts"
import type { Stage } from "../stage.ts"
import type { Story } from "../story.ts"

interface Notes {
  growVault(vault: string, total: number, now: number): void
  addHelpPages(vault: string, now: number): void
  addIncident(vault: string, now: number): void
}

interface Page {
  startPage(port: number, file: string, env: Environment): Promise<{ url: string; server: Server }>
}

/** How many runbooks the vault holds, by days ago. */
const GROWTH = { 24: 72, 22: 78, 19: 81, 16: 89, 13: 92, 10: 99, 8: 101, 5: 107, 2: 110 }
const KEPT_NOTES = ["about", "internet-is-down", "power-cut", "replace-a-disk"]

async function cueControlPlane(stage: Stage): Promise<void> {
  const { addHelpPages, addIncident } = stage.load<Notes>("notes.mjs")
  const { url, server } = await stage
    .load<Page>("page.mjs")
    .startPage(0, stage.path("nas/pages.parquet"), stage.environment())
  stage.afterwards(() => server.close().closeAllConnections())
  stage.setVariable("PAGE_URL", url)
  const publish = async (): Promise<void> => {
    await stage.run("import-pages", "stopgap")
    await stage.run("publish-pages", "stopgap")
  }
  // Three runs teach it what is usual.
  const lessons = [stage.timeline.start, stage.time(13, "16:00"), stage.time(2, "16:00")]
  for (const time of [...lessons, ...stage.slots("import-pages")]) stage.at(time, publish)

  stage.at(stage.time(1, "09:12"), async () => {
    addHelpPages(stage.path("vault"), stage.timeline.clock())
    stage.show("368 help pages land in the vault, and never reach the page.", [
      await stage.run("import-pages", "hand"),
    ])
    rmSync(stage.path("vault/help"), { recursive: true })

    addIncident(stage.path("vault"), stage.timeline.clock())
    await stage.run("import-pages", "hand")
    stage.show("A new type of page is not yet in the NAS's export.", await stage.findings("pages"))

    const astray = await stage.run("publish-pages", "hand", { NAS: "not-mounted" })
    stage.show("The sync exits 0, and the page answers 200 with its old rows.", [astray])
    const { code } = await stage.run("publish-pages", "hand")
    const { rows } = await stage.stopgap.age("live-pages")
    const { missing, extra, changed } = await stage.stopgap.diff("vault-pages", "live-pages")
    const sentence = `It returns ${rows} rows, of which ${missing + extra + changed} differ from the vault.`
    stage.show("The export is sent again, and the page is asked for its rows.", [{ code, sentence }])
  })
}

export const runbooks: Story = {
  example: "runbooks",
  files: [
    "import.mjs",
    "notes.mjs",
    "page.mjs",
    "send-to-nas.sh",
    ...KEPT_NOTES.map((name) => `vault/${name}.md`),
  ],
  // Monthly, to keep the replay short.
  jobs: { "import-pages": { schedule: "30 6 1 * *" } },
  async cue(stage) {
    const { growVault } = stage.load<Notes>("notes.mjs")
    const growTo = (total: number): void => growVault(stage.path("vault"), total, stage.timeline.clock())

    stage.at(stage.timeline.start, async () => {
      growTo(69)
      await stage.run("import-runbooks", "hand")
    })
    stage.at(stage.time(27, "10:12"), async () => {
      const verdict = await stage.run("import-runbooks", "hand", { VAULT: "not-mounted" })
      stage.show("An import exits 0, and loads nothing.", [verdict])
    })
    stage.at(stage.time(27, "10:19"), () => stage.run("import-runbooks", "hand"))
    for (const [daysAgo, total] of Object.entries(GROWTH))
      stage.at(stage.time(Number(daysAgo), "15:30"), () => growTo(total))

    await cueControlPlane(stage)

    stage.atTheEnd(async () =>
      stage.show("The import works, but was never scheduled.", await stage.findings("runbooks")),
    )
  },
}
