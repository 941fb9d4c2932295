import { expect, test } from "vitest"
import type { JobPlan } from "../plan/job.ts"
import { MINUTE } from "../time.ts"
import type { Run } from "./run.ts"
import { type StripRecord, stripOf } from "./strip.ts"

const at = (clock: string) => Date.parse(`2026-08-03T${clock}:00Z`)
const run = (clock: string, outcome = "ok", counts = {}) => ({ startedAt: at(clock), outcome, counts }) as Run

function strip(job: Partial<JobPlan>, runs: Run[], now: string, more: Partial<StripRecord> = {}) {
  const record = {
    runs: runs.toReversed(),
    changes: [],
    watchedSince: at("00:30"),
    hasOlderRuns: false,
    isMissed: false,
    ...more,
  }
  const plan = { schedule: [], expected: [], timezone: "UTC", ...job } as JobPlan
  return stripOf(plan, record, at(now), 8)
    .map(({ kind }) => kind)
    .join(" ")
}

const hourly = { expected: ["0 * * * *"] }

test("ok, found nothing, skipped, failed and never came are each their own mark", () => {
  const runs = [
    run("01:00", "ok", { posts: 2 }),
    run("02:00", "ok", { posts: 0 }),
    run("03:00", "skipped"),
    run("05:00", "unproven"),
    run("06:00", "blocked"),
  ]
  expect(strip(hourly, runs, "06:30")).toBe("ok nothing skipped missed failed held")
})

test("a slot is due until the job has a missed finding, and its own grace has run out", () => {
  expect(strip(hourly, [run("01:00")], "02:05")).toBe("ok due")
  expect(strip(hourly, [run("01:00")], "03:05", { isMissed: true })).toBe("ok missed due")
  expect(strip(hourly, [run("01:00")], "03:15", { isMissed: true })).toBe("ok missed missed")
})

test("a slightly early run meets the coming slot", () => {
  expect(strip(hourly, [run("00:59"), run("01:59")], "02:30")).toBe("ok ok")
})

test("a slot's newest real run speaks for it, not a later skip", () => {
  expect(strip(hourly, [run("01:00"), run("01:20", "failed"), run("01:40", "skipped")], "01:50")).toBe(
    "failed",
  )
  expect(strip(hourly, [run("01:00"), run("01:40", "skipped")], "01:50")).toBe("ok")
})

test("a failure that was mended within its slot still shows", () => {
  expect(strip(hourly, [run("01:00", "failed"), run("01:20"), run("01:40", "skipped")], "01:50")).toBe(
    "mended",
  )
})

test("slots from before the job was watched, or before the runs that were read, are not missed", () => {
  expect(strip(hourly, [run("05:00")], "05:30", { watchedSince: at("04:30") })).toBe("ok")
  expect(strip(hourly, [run("05:00")], "05:30", { hasOlderRuns: true })).toBe("ok")
})

test("another starter's interval counts from each start, and allows for grace", () => {
  const job = { expected: ["every 10m"], grace: 2 * MINUTE }
  expect(strip(job, [run("00:33"), run("00:44"), run("01:14")], "01:20")).toBe("ok ok missed missed ok")
})

test("a long silence fills the strip, however short the interval", () => {
  expect(strip({ expected: ["every 1s"] }, [run("00:31")], "23:00", { isMissed: true })).toBe(
    `${"missed ".repeat(7)}due`,
  )
})

test("a job with no schedule has one mark for each run", () => {
  expect(strip({}, [run("01:00"), run("01:01", "failed")], "09:00")).toBe("ok failed")
})

test("a change of its dataset meets a person's slot", () => {
  expect(strip(hourly, [run("02:00")], "02:30", { changes: [at("01:10")] })).toBe("ok ok")
})
