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

test.each([
  ["500.03", ["500.3", "500.1", "500.2", "500.4", "500.5"]],
  ["x500.3", ["500.3", "50.3", "100.3", "150.3", "200.3"]],
  ["a(7", ["A(0007", "0.7", "1.7", "2.7", "3.7"]],
])("among thousands, the nearest to %s are %j", (typed, nearest) => {
  const known = Array.from({ length: 6000 }, (_, at) => `${Math.floor(at / 10)}.${(at % 10) + 1}`)
  expect(nearestIds(typed, [...known, "A(0007"])).toEqual(nearest)
})
