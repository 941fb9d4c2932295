import fc from "fast-check"
import { expect, test } from "vitest"
import { FirstFew, naturally, nearestIds } from "./ids.ts"

test("ids sort as people count", () => {
  const sorted = ["1", "1.1", "1.9", "1.10", "2", "007", "7", "10", "TRK-9", "TRK-10"]
  expect(sorted.toReversed().sort(naturally)).toEqual(sorted)
})

test("the first few of a stream are the first of all of it, sorted", () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[0-9.a]{1,5}$/), { size: "large" }), (ids) => {
      const first = new FirstFew(3, naturally)
      for (const id of ids) first.add(id)
      expect(first.list()).toEqual(ids.toSorted(naturally).slice(0, 3))
    }),
  )
})

test.each([
  ["7", "007"],
  ["#1.10", "1.10"],
  ["trk-42", "TRK-42"],
  ["4.2", "4.1"],
])("the nearest to %s is %s", (typed, nearest) => {
  expect(nearestIds(typed, ["1", "1.1", "1.2", "1.10", "4.1", "007", "TRK-41", "TRK-42"])[0]).toBe(nearest)
})
