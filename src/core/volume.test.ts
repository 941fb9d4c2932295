import { expect, test } from "vitest"
import {
  acceptFlagged,
  type Baseline,
  judgeVolume,
  NO_BASELINE,
  takeValue,
  type VolumeRule,
} from "./volume.ts"

function after(values: number[], rule: VolumeRule = {}, from: Baseline = NO_BASELINE) {
  return values.reduce(
    (baseline, value, at) => takeValue(baseline, value, judgeVolume(rule, baseline, value), at),
    from,
  )
}

const repeat = (value: number, times: number) => Array(times).fill(value)

test.each([
  ["111 after a steady 110", [...repeat(110, 14), 111], undefined],
  ["440 after a steady 110", [...repeat(110, 14), 440], "swollen"],
  ["exactly double", [100, 90, 95, 200], "swollen"],
  ["exactly half", [100, 90, 95, 45], "shrunk"],
  ["a small number that doubles", [0, 1, 0, 2, 1, 4], undefined],
  ["a jump with only two values on record", [100, 100, 900], undefined],
  ["492 for twenty days", [...repeat(124, 30), ...repeat(492, 20)], "swollen"],
  ["0 for twenty days", [...repeat(124, 30), ...repeat(0, 20)], "shrunk"],
  ["a value that returns", [...repeat(124, 3), 492, 124], undefined],
  ["a peak that is no longer among the last 14", [900, ...repeat(100, 14), 900], "swollen"],
])("the learned rule on %s", (_, values, code) => {
  expect(after(values).flagged?.code).toBe(code)
})

test("a declared range replaces the learned rule", () => {
  expect(after([...repeat(100, 14), 900], { max: 1000 }).flagged).toBeUndefined()
  expect(after([100, 1001], { max: 1000 }).flagged).toMatchObject({ code: "swollen", declared: true })
})

test("max_change counts from the last accepted value, until a new one is accepted", () => {
  const rule = { maxChange: { amount: 10, unit: "percent" as const } }
  const flagged = after([100, 110, 80, 80], rule)
  expect(flagged.flagged).toMatchObject({
    code: "shrunk",
    since: 2,
    because: "more than 10% away from the last accepted 110",
  })
  expect(after([81], rule, acceptFlagged(flagged)).flagged).toBeUndefined()
})

test("a flow is left alone", () => {
  expect(judgeVolume({}, after([5, 5, 5]), 500, true)).toBeUndefined()
})
