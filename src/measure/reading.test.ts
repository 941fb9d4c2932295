import { expect, test } from "vitest"
import { MINUTE, SECOND } from "../core/time.ts"
import { timeoutOf } from "./reading.ts"

test("the default timeout grows with the rows, and a declared one stands", () => {
  expect([timeoutOf({}), timeoutOf({}, 499_999), timeoutOf({}, 10_000_000)]).toEqual([
    MINUTE,
    MINUTE,
    21 * MINUTE,
  ])
  expect(timeoutOf({ timeout: SECOND }, 10_000_000)).toBe(SECOND)
})
