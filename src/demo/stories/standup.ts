import { renameSync } from "node:fs"
import { HOUR, type Instant, MINUTE } from "../../core/time.ts"
import type { Stage } from "../stage.ts"
import type { Story } from "../story.ts"

const SUBJECTS = [
  "Fix the invoice total",
  "Show opening hours on the front page",
  "Round prices at the till",
  "Add rye bread to the order form",
  "Speed up the stock search",
  "Print labels in two columns",
  "Retry the card reader once",
]

const branchFor = (day: number): string => `day-${day}`

/** The script reads git's clock, not ours. So each day has a branch that holds only its commits, all made just now. */
function history(days: number): string {
  const commit = (branch: string, subject = ""): string =>
    `commit refs/heads/${branch}\ncommitter Standup <standup@example.com> now\n` +
    `data ${subject.length}\n${subject}\n`
  return Array.from({ length: days }, (_, day) =>
    Array.from({ length: 2 + ((day * 5) % 4) }, (_, number) =>
      commit(branchFor(day), SUBJECTS[(day * 3 + number) % SUBJECTS.length]),
    ),
  )
    .flat()
    .join("")
}

function runOn(stage: Stage, branch: string, trigger: "cron" | "hand" = "cron"): ReturnType<Stage["run"]> {
  stage.write("project/.git/HEAD", `ref: refs/heads/${branch}\n`)
  return stage.run("standup", trigger)
}

type UnusualDay = (stage: Stage, seven: Instant, branch: string) => void

const earlyRun: UnusualDay = (stage, seven, branch) => {
  stage.at(seven - 7 * HOUR + 2 * MINUTE, () => runOn(stage, branch))
  stage.at(seven, async () => {
    stage.show("A run at 00:02 does not stand in for the one at 07:00.", await stage.standing("standup"))
    await runOn(stage, branch)
  })
  stage.at(seven + 95 * MINUTE, () => runOn(stage, branch, "hand"))
}

const failedPush: UnusualDay = (stage, seven, branch) => {
  const [there, away] = [stage.path("remote.git"), stage.path("away.git")]
  stage.at(seven, async () => {
    renameSync(there, away)
    await runOn(stage, branch)
    renameSync(away, there)
    stage.show("The report is written, and the push fails.", await stage.standing("standup"))
  })
  stage.at(seven + 48 * MINUTE, () => runOn(stage, branch, "hand"))
}

const noActivity: UnusualDay = (stage, seven, branch) => {
  stage.at(seven, async () => {
    await runOn(stage, "main")
    stage.show('The report says "No activity in the last 24h".', await stage.standing("standup"))
  })
  stage.at(seven + 4 * HOUR, () => runOn(stage, branch, "hand"))
}

const UNUSUAL_DAYS: Readonly<Record<number, UnusualDay>> = { 4: earlyRun, 11: failedPush, 16: noActivity }

export const standup: Story = {
  example: "standup",
  files: ["setup.sh", "write-standup.sh", "commit-and-push.sh", "is-pushed.sh"],
  needs: "git",
  async cue(stage) {
    const slots = stage.slots("standup")
    await stage.sh(
      "./setup.sh && git -C project fast-import --quiet --date-format=now",
      history(slots.length),
    )
    for (const [day, slot] of slots.entries()) {
      const unusual = UNUSUAL_DAYS[day]
      if (unusual) unusual(stage, slot, branchFor(day))
      else stage.at(slot, () => runOn(stage, branchFor(day)))
    }
  },
}
