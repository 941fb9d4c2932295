import { expect, test } from "vitest"
import { DateSurvey } from "../spelling/dates.ts"
import { closingDay, isSameDay, samePerson } from "./facts.ts"

const datingIn = (zone: string) => ({
  zone,
  read: new DateSurvey({ column: "closed", zone, now: Date.UTC(2027, 0) }).reader(),
})

test.each([
  ["Europe/Berlin", "2026-03-05", "2026-03-04T23:30:00Z", true],
  ["America/New_York", "2026-03-04", "2026-03-04T00:00:00Z", true],
  ["America/New_York", "4 Mar 2026", "2026-03-05T02:00:00Z", true],
  ["UTC", "2026-03-04T23:59:59.700Z", "05/Mar/26 12:00 AM", true],
  ["Europe/Berlin", "2026-03-04", "2026-03-05T12:00:00Z", false],
  ["UTC", "week 10", "2026-03-04", false],
])("in %s, whether %s was kept as %s: %s", (zone, old, now, isSame) => {
  expect(isSameDay(old, datingIn(zone), now, datingIn(zone))).toBe(isSame)
})

test("a closing day is the dataset's own, and text that is no date is kept", () => {
  const texts = ["2026-03-04T23:30:00Z", "2026-03-04", "week 10"]
  expect(texts.map((text) => closingDay(text, datingIn("Europe/Berlin")))).toEqual([
    "2026-03-05",
    "2026-03-04",
    "week 10",
  ])
})

test.each([
  ["Ann  Lee", "ann lee", true],
  ["Ann Lee <ann@example.com>", "Ann Lee", true],
  ["Ann Lee", "@alee", true],
  ["Ann Lee", "Ann", false],
  ["<nobody>", "<importer>", false],
])("whether %s is %s: %s", (old, now, isSame) => {
  expect(samePerson({ "Ann Lee": "alee" })(old, now)).toBe(isSame)
})
