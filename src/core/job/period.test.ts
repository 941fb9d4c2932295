import { expect, test } from "vitest"
import { planFromObject } from "../../config/parse.ts"
import { SUCCESS } from "../ending.ts"
import { isoTime } from "../time.ts"
import { NO_EVIDENCE } from "./evidence.ts"
import { notFinal } from "./not-final.ts"
import { periodAt, withSyncedPeriod } from "./period.ts"

const jobOf = (job) => planFromObject({ jobs: { job } }, { dir: "/", hostZone: "UTC" }).jobs.job
const october = (time) => Date.parse(`2026-10-${time}Z`)

test.each([
  ["hour", ":45", "2026-10-16T05:10Z", "2026-10-16T07", "2026-10-16T05:45", "2026-10-16T06:00"],
  ["hour", ":45", "2026-10-25T01:10Z", "2026-10-25T02", "2026-10-25T00:45", "2026-10-25T02:00"],
  ["day", "07:00", "2026-10-15T22:02Z", "2026-10-16", "2026-10-16T05:00", "2026-10-16T22:00"],
  ["day", "02:30", "2026-03-29T12:00Z", "2026-03-29", "2026-03-29T01:00", "2026-03-29T22:00"],
  ["week", "Fri 17:00", "2027-01-03T12:00Z", "2026-W53", "2027-01-01T16:00", "2027-01-03T23:00"],
  ["week", "Mon 09:00", "2025-12-29T12:00Z", "2026-W01", "2025-12-29T08:00", "2026-01-04T23:00"],
  ["month", "28 17:00", "2026-11-30T23:30Z", "2026-12", "2026-12-28T16:00", "2026-12-31T23:00"],
])("in Berlin, the %s with the cutoff %s at %s is %s", (once_per, final_after, time, ...expected) => {
  const { id, cutoff, end } = periodAt(
    jobOf({ once_per, final_after, timezone: "Europe/Berlin" }),
    Date.parse(time),
  )
  expect([id, isoTime(cutoff).slice(0, 16), isoTime(end).slice(0, 16)]).toEqual(expected)
})

/** The facts of `not-final` at a time, for a job watched since Thursday the 1st whose work was synced at these times. */
function shortfall(config, works, time) {
  const job = jobOf({ once_per: "day", ...config })
  const state = works.reduce(
    (state, [at, placeholder]) =>
      withSyncedPeriod(job, state, {
        startedAt: october(at),
        ending: SUCCESS,
        evidence: { ...NO_EVIDENCE, placeholder },
      }),
    {},
  )
  return notFinal(job, state, october("01T00:00"), october(time))?.facts
}

const atSeven = { final_after: "07:00" }

test("not-final opens at the cutoff plus grace, survives midnight, and closes with a later final period", () => {
  const early = [["01T00:02"]]
  expect(shortfall(atSeven, early, "01T07:09")).toBeUndefined()
  expect(shortfall(atSeven, early, "01T07:10")).toEqual({ period: "2026-10-01", state: "stale" })
  expect(shortfall(atSeven, early, "02T00:01")).toEqual({ period: "2026-10-01", state: "stale" })
  expect(shortfall(atSeven, [...early, ["02T07:00"]], "02T08:00")).toBeUndefined()
})

test("a placeholder is not-final only once its period has ended", () => {
  expect(shortfall(atSeven, [["01T07:00", true]], "01T23:59")).toBeUndefined()
  expect(shortfall(atSeven, [["01T07:00", true]], "02T00:00")).toMatchObject({ state: "placeholder" })
})

test.each([atSeven, {}])("a week of placeholders stays one finding, with %j", (config) => {
  const week = [1, 2, 3, 4, 5, 6, 7].map((day) => [`0${day}T08:00`, true])
  expect(shortfall(config, week, "07T09:00")).toEqual({ period: "2026-10-01", state: "placeholder" })
})

test("with no cutoff, a day without a run does not hide the next day's placeholder", () => {
  expect(shortfall({}, [], "03T09:00")).toBeUndefined()
  expect(shortfall({}, [["02T08:00", true]], "03T09:00")).toMatchObject({ period: "2026-10-02" })
})

test("a job for weekdays owes nothing at the weekend", () => {
  const weekdays = { ...atSeven, expected: "0 7 * * 1-5" }
  expect(shortfall(weekdays, [["02T07:00"], ["03T00:02"]], "04T23:00")).toBeUndefined()
  expect(shortfall(weekdays, [["02T07:00"]], "05T07:10")).toEqual({ period: "2026-10-05", state: "absent" })
})
