import { expect, test } from "vitest"
import { backwardsFault, cursorFault } from "./cursor.ts"

test.each([
  ["integer", "99", "100"],
  ["integer", "-2", "-1"],
  ["integer", "9007199254740992", "9007199254740993"],
  ["timestamp", "2026-10-16T07:00:00.0000004Z", "2026-10-16T07:00:00.0000007Z"],
  ["timestamp", "2026-10-16T08:30:00+02:00", "2026-10-16 07:00:00+00"],
  ["timestamp", "2026-10-16", "2026-10-16T00:01"],
  ["timestamp", "1792134000.09", "1792134000.1"],
  ["text", "100", "99"],
] as const)("in %s order, %s comes before %s", (order, earlier, later) => {
  expect([cursorFault(order, earlier), cursorFault(order, later)]).toEqual([undefined, undefined])
  expect(backwardsFault(order, earlier, later)).toBeUndefined()
  expect(backwardsFault(order, later, earlier)).toContain("backwards")
})

test("an opaque cursor may go anywhere", () => {
  expect(backwardsFault("opaque", "b", "a")).toBeUndefined()
})

test.each([
  ["integer", "1.5"],
  ["integer", "1e3"],
  ["integer", "null"],
  ["timestamp", "2026-02-31"],
  ["timestamp", "2026-13-01"],
  ["timestamp", "2026-10-16T25:00"],
  ["timestamp", "yesterday"],
] as const)("in %s order, %s is refused by name", (order, value) => {
  expect(cursorFault(order, value)).toContain(`"${value}" is not a`)
})
