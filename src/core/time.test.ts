import fc from "fast-check"
import { expect, test } from "vitest"
import { dayOf, instantReaching, instantsShowing, offsetAt } from "./calendar.ts"
import { HOUR, parseDuration, spellDuration } from "./time.ts"

test("a duration reads back as it was spelled", () => {
  fc.assert(
    fc.property(fc.nat(2 ** 31 - 1), (duration) => parseDuration(spellDuration(duration)) === duration),
  )
})

test("any text is a duration or nothing", () => {
  const text = fc.string({ unit: fc.constantFrom(..."0123456789. smhdwe-") })
  fc.assert(fc.property(text, (written) => Number.isSafeInteger(parseDuration(written) ?? 0)))
  expect(["", "10", "1 month", "-5m", "5m later", "1e3s", "999999w"].map(parseDuration)).toEqual(
    Array(7).fill(undefined),
  )
})

test("a wall time in the spring gap is reached at the jump, and one in the autumn fold is shown twice", () => {
  expect(instantReaching(Date.parse("2026-03-29T02:30Z"), "Europe/Berlin")).toBe(
    Date.parse("2026-03-29T01:00Z"),
  )
  expect(instantsShowing(Date.parse("2026-10-25T02:30Z"), "Europe/Berlin")).toEqual(
    ["2026-10-25T00:30Z", "2026-10-25T01:30Z"].map(Date.parse),
  )
})

test("days and offsets follow the zone", () => {
  expect(dayOf(Date.parse("2026-08-03T15:00Z"), "Asia/Tokyo")).toBe("2026-08-04")
  expect(offsetAt(Date.parse("2026-01-01"), "America/St_Johns")).toBe(-3.5 * HOUR)
})
