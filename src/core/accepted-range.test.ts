import fc from "fast-check"
import { expect, test } from "vitest"
import { acceptedRange } from "./accepted-range.ts"
import { judgeVolume } from "./volume.ts"

const count = fc.nat(1000)
const rules = fc.record(
  {
    min: count,
    max: count,
    maxChange: fc.record({ amount: count, unit: fc.constantFrom("percent", "count") }),
  },
  { requiredKeys: [] },
)

test("a value inside the range is never flagged, and one outside always is", () => {
  fc.assert(
    fc.property(
      rules,
      fc.array(count, { maxLength: 5 }),
      fc.boolean(),
      fc.integer({ min: 1, max: 3000 }),
      (rule, accepted, isFlow, value) => {
        const judge = (candidate: number) => judgeVolume(rule, { accepted }, candidate, isFlow)
        const { low = -Infinity, high = Infinity } = acceptedRange(rule, { accepted }, judge)
        fc.pre(value !== low && value !== high)
        expect(judge(value) === undefined).toBe(low < value && value < high)
      },
    ),
    { numRuns: 3000 },
  )
})
