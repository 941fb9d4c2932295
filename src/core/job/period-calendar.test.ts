import { expect, test } from "vitest"
import type { JobPlan } from "../plan/job.ts"
import { HOUR } from "../time.ts"
import { periodCell, recentPeriods } from "./period-calendar.ts"
import type { Run } from "./run.ts"

const job = {
  schedule: [],
  expected: ["0 7 * * 1-5"],
  timezone: "Europe/Berlin",
  oncePer: "day",
  finalAfter: 7 * HOUR,
} as JobPlan
const mondayAtSix = Date.parse("2026-10-26T05:00:00Z")
const state = { watched: { schedule: "", since: Date.parse("2026-10-21T12:00:00Z") } }

test("each day comes once across a change of the clocks", () => {
  expect(recentPeriods(job, mondayAtSix, 3).map(({ id }) => id)).toEqual([
    "2026-10-24",
    "2026-10-25",
    "2026-10-26",
  ])
})

test("a day is absent only if a run was due in it, once the job was watched", () => {
  const states = recentPeriods(job, mondayAtSix, 6).map(
    (period) => periodCell(job, state, period, undefined, mondayAtSix).state,
  )
  expect(states).toEqual(["idle", "absent", "absent", "idle", "idle", "idle"])
})

test("a draft is provisional until its cutoff, and stale after it", () => {
  const states = recentPeriods(job, mondayAtSix, 2).map((period) => {
    const last = { period: { id: period.id, state: "provisional" } } as Run
    return periodCell(job, state, period, last, mondayAtSix).state
  })
  expect(states).toEqual(["stale", "provisional"])
})
