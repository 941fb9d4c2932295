import { expect, test } from "vitest"
import { schedules } from "./schedule.ts"

test("every kind of schedule is accepted, also one without slots or wholly in the past", () => {
  const written = ["0 6 * * *", "every 5m", "Mon..Fri 09:00", "@reboot", "2020-01-01"]
  expect(schedules.parse(written)).toEqual(written)
})

test.each([
  ["0 25 * * *", "the hour runs from 0 to 23"],
  ["0 0 30 2 *", "a date that never comes"],
])("%j is refused with its cause", (expression, cause) => {
  expect(schedules.safeParse(expression).error?.message).toContain(cause)
})
