import { expect, test } from "vitest"
import { ageOf } from "./age.ts"
import { DAY, HOUR } from "./time.ts"

function age(newest: string, now: string, dataset = {}, from = "column") {
  const at = Date.parse(newest)
  return ageOf(
    { timezone: "UTC", date: "at", ...dataset },
    { rows: 1, age: { from, oldest: at, newest: at } },
    Date.parse(now),
  )
}

test("days are counted on the calendar of the dataset's zone", () => {
  const [newest, now] = ["2026-08-03T21:30:00Z", "2026-08-03T22:30:00Z"]
  expect(age(newest, now).sentence).toBe("History stops at 3 Aug 2026, today.")
  expect(age(newest, now, { timezone: "Europe/Berlin" }).sentence).toBe(
    "History stops at 3 Aug 2026, 1 day ago.",
  )
})

test("a column of days is stale only above max_age, whatever the hour", () => {
  const stateAt = (now: string) => age("2026-08-03", now, { maxAge: 45 * DAY }).state
  expect([stateAt("2026-09-17T23:59:00Z"), stateAt("2026-09-18T00:00:00Z")]).toEqual(["fresh", "stale"])
})

test("a time is stale by the hour, and then says so", () => {
  expect(age("2026-08-03T09:00:00Z", "2026-08-03T12:00:00Z", { maxAge: 2 * HOUR })).toMatchObject({
    state: "stale",
    sentence: "History stops at 3 Aug 2026, 3 hours ago.",
  })
})

test("a date in the future is never fresh, but clocks may differ a little", () => {
  expect(age("2026-08-04", "2026-08-03T12:00:00Z").state).toBe("future-dated")
  expect(age("2026-08-03T12:02:00Z", "2026-08-03T12:00:00Z").state).toBe("fresh")
})
