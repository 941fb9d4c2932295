import type { Story } from "../story.ts"

interface Notes {
  growVault(vault: string, total: number, now: number): void
}

/** How many runbooks the vault holds, by days ago. */
const GROWTH = { 24: 72, 22: 78, 19: 81, 16: 89, 13: 92, 10: 99, 8: 101, 5: 107, 2: 110 }
const KEPT_NOTES = ["about", "internet-is-down", "power-cut", "replace-a-disk"]

export const runbooks: Story = {
  example: "runbooks",
  files: ["import.mjs", "notes.mjs", ...KEPT_NOTES.map((name) => `vault/${name}.md`)],
  cue(stage) {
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

    stage.atTheEnd(async () =>
      stage.show("The import works, but was never scheduled.", await stage.findings("runbooks")),
    )
  },
}
