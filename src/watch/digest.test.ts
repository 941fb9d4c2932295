import { expect, test } from "vitest"
import { finding, watched } from "../../test/support/watched.ts"
import { DAY, HOUR } from "../core/time.ts"
import { jobStates } from "../ledger/states.ts"
import { saveRuns } from "../store/runs.ts"
import { sendDigestIfDue } from "./digest.ts"

const CONFIG = 'digest: { schedule: "0 8 * * *" }\njobs: { inbox: {}, backup: {} }'

test("the digest lists every job, also one that found nothing and one that never ran", async () => {
  const { project, time } = await watched(CONFIG)
  const run = (id: string, place: number) =>
    ({
      id,
      job: "inbox",
      place,
      startedAt: place,
      outcome: "ok",
      trigger: "cron",
      counts: { rows: 0 },
    }) as const
  const runs = [run("old", time.now - DAY), run("a", time.now - HOUR), run("b", time.now)]
  await saveRuns(
    project.store,
    runs.map((one) => ({ run: one })),
  )
  await jobStates.put(project.store, [["inbox", { last: runs[2] }]])
  time.now += 7 * HOUR
  const [digest] = await sendDigestIfDue(project, [finding("backup", "missed")])
  expect(digest?.details?.title).toBe("shop digest, 3 Aug 2026: 1 finding")
  expect(digest?.body).toMatchInlineSnapshot(`
    "Findings:
      backup (missed): It is missed.

    Runs since 2 Aug 2026 08:00 UTC:
      backup: no runs. It has never run.
      inbox: 2 ok. Last ok 7 hours ago: rows 0."
  `)
})

test("it is queued once for each slot, and once after days of downtime", async () => {
  const { project, time } = await watched(CONFIG)
  const queued = async () => (await Promise.all([1, 2].map(() => sendDigestIfDue(project, [])))).flat().length
  expect(await queued()).toBe(0)
  time.now += 9 * HOUR
  expect([await queued(), await queued()]).toEqual([1, 0])
  time.now += 5 * DAY
  expect([await queued(), await queued()]).toEqual([1, 0])
})
