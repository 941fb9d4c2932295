import { existsSync } from "node:fs"
import { expect } from "vitest"
import { deliverDue } from "../../src/outbox/deliver.ts"
import { listMessages } from "../../src/outbox/manage.ts"
import { statusOf } from "../../src/watch/status.ts"
import { survey } from "../../src/watch/survey.ts"
import { sandbox } from "./sandbox.ts"

const CONFIG = `
notify: [out]
jobs:
  poll:
    run: ./poll
    cursor: { order: integer, version: v1 }
    sync: cp handled pushed.new && mv pushed.new pushed
    stamp: stamp.json
    wake: out
  daily:
    run: echo "$STOPGAP_PERIOD" >report
    once_per: day
    sync: cp report "pushed-$STOPGAP_PERIOD"
    synced_if: cmp -s report "pushed-$STOPGAP_PERIOD"
channels:
  out: { command: 'echo "$STOPGAP_MESSAGE_ID" >>received' }
`

const POLL = `#!/bin/sh -e
id=\${STOPGAP_CURSOR:-0}
while [ $id -lt $(cat newest) ]; do
  id=$((id + 1))
  stopgap send out --id reply-$id "Reply to $id"
  echo $id >>handled
  echo "cursor $id" >>"$STOPGAP_REPORT"
  echo "Handled $id"
done`

/** A poller and a daily report, whose work can be checked against what the store claims, whenever they were killed. */
export async function shop(store?: string) {
  const box = sandbox({
    "stopgap.yaml": CONFIG + (store ? `store: ${store}` : ""),
    poll: POLL,
    newest: "0",
    handled: "",
    pushed: "",
  })
  const lines = (file: string) =>
    existsSync(box.path(file)) ? box.read(file).split("\n").filter(Boolean) : []
  const upTo = (last: number) => Array.from({ length: last }, (_, index) => String(index + 1))
  const project = await box.open()
  let newest = 0
  let highestCursor = 0

  async function expectHonest() {
    const { jobs } = statusOf(await survey(project))
    const [poll, daily] = jobs
    const cursor = Number(poll.cursor.value)
    const ids = (await listMessages(project, {})).map(({ id }) => id)
    expect(
      jobs.map(({ activity }) => activity.kind),
      "no run is left running",
    ).not.toContain("running")
    expect(cursor, "the cursor never goes back").toBeGreaterThanOrEqual(highestCursor)
    highestCursor = cursor
    expect(
      upTo(cursor).filter((id) => !lines("pushed").includes(id)),
      "no cursor passes unsynced work",
    ).toEqual([])
    expect(
      lines("handled").filter((id) => !ids.includes(`reply-${id}`)),
      "nothing acknowledged is lost",
    ).toEqual([])
    expect(new Set(ids).size, "no id is queued twice").toBe(ids.length)
    if (daily.period.state === "final")
      expect(lines(`pushed-${daily.period.id}`), "final means synced").toEqual([daily.period.id])
    if (existsSync(box.path("stamp.json")))
      expect(Number(JSON.parse(box.read("stamp.json")).cursor)).toBeLessThanOrEqual(cursor)
  }

  return {
    box,
    expectHonest,
    addWork() {
      box.write("newest", String(++newest))
    },
    /** Left alone, it finishes all that was cut short. */
    async expectUnwedged() {
      // The first run of each may only make up a sync.
      for (const job of ["poll", "poll", "daily"])
        expect(await box.stopgap("run", job)).toMatchObject({ code: 0 })
      await deliverDue(project, { force: true })
      await expectHonest()
      expect(highestCursor).toBe(newest)
      expect(upTo(newest).filter((id) => !lines("received").includes(`reply-${id}`))).toEqual([])
      expect(statusOf(await survey(project))).toMatchObject({
        findings: [],
        jobs: [{}, { period: { state: "final" } }],
      })
    },
  }
}
