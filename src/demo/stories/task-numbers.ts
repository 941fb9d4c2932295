import { spellAnswered } from "../../core/handover/answer.ts"
import type { Stage } from "../stage.ts"
import type { Story, Verdict } from "../story.ts"

const HANDOVER = "task-numbers"
const RETIRED_DAYS_AGO = 26

async function retiring(stage: Stage): Promise<readonly Verdict[]> {
  const { outcome, findings, ids, closed } = await stage.retire(HANDOVER)
  return findings.length ? findings : [{ code: outcome, sentence: spellAnswered(ids, closed) }]
}

export const taskNumbers: Story = {
  example: "task-numbers",
  files: ["tasks.mjs", "tasks.jsonl", "tracker.mjs", "tracker.json"],
  readers: { "shop-owner": { reads: ["tracker"] } },
  cue(stage) {
    const retiredAt = stage.time(RETIRED_DAYS_AGO, "11:00")
    stage.at(stage.timeline.start, () => stage.run("publish-tasks", "hand"))
    for (const slot of stage.slots("publish-tasks").filter((slot) => slot < retiredAt))
      stage.at(slot, () => stage.run("publish-tasks", "stopgap"))

    stage.at(stage.time(RETIRED_DAYS_AGO + 1, "16:00"), async () => {
      await stage.sh("node tracker.mjs import < tasks.jsonl")
      stage.show("A migration moves only the keys.", await retiring(stage))
    })
    stage.at(retiredAt, async () => {
      await stage.sh("node tracker.mjs import --history < tasks.jsonl")
      stage.show("The second one brings the history.", await retiring(stage))
    })
    stage.at(stage.time(1, "14:20"), async () => {
      await stage.sh("node tracker.mjs reopen TRK-53")
      await stage.stopgap.check(HANDOVER)
    })
    stage.atTheEnd(async () => {
      const { matches } = await stage.stopgap.lookup("1.1")
      const answers = matches.map(({ state, sentence }) => ({ code: state, sentence }))
      stage.show("Someone asks about an old number…", answers)
      stage.show("…and someone reopens another.", await stage.findings(HANDOVER))
    })
  },
}
