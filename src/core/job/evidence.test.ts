import fc from "fast-check"
import { expect, test } from "vitest"
import { NO_EVIDENCE, parseReportLine, readReportLine, withLine } from "./evidence.ts"

const job = { counts: {} }
const evidenceOf = (lines: string[]) =>
  lines.map(readReportLine).reduce((so, line) => withLine(job, so, line), NO_EVIDENCE)

test.each([
  "count",
  "count rows",
  "count rows 1 2",
  "count rows NaN",
  "count rows 1e999",
  "count rows 1,5",
  "cursor",
  "answered yes",
  "rows 3",
])("%s is not a report line", (line) => expect(parseReportLine(line)).toBeUndefined())

test("a count and a cursor come through exactly", () => {
  const word = fc.stringMatching(/^[!-~]{1,40}$/)
  fc.assert(
    fc.property(word, fc.double({ noNaN: true, noDefaultInfinity: true }), word, (name, value, cursor) => {
      const evidence = evidenceOf([`count ${name} ${value}`, `cursor ${cursor}`])
      expect([Object.entries(evidence.counts), evidence.cursor]).toEqual([[[name, value + 0]], cursor])
    }),
  )
})

test("whatever a job writes, its evidence stays small and survives JSON", () => {
  const line = fc
    .tuple(fc.constantFrom("count ", "note ", "skipped ", "version ", "count __proto__ ", ""), fc.string())
    .map((parts) => parts.join(""))
  fc.assert(
    fc.property(fc.array(line, { maxLength: 200, size: "max" }), (lines) => {
      const evidence = evidenceOf(lines)
      expect(JSON.parse(JSON.stringify(evidence))).toEqual(evidence)
      expect(evidence.notes.length + evidence.faults.length).toBeLessThanOrEqual(40)
    }),
  )
})

test("the hundred and first count is refused by name of the limit", () => {
  const evidence = evidenceOf(Array.from({ length: 101 }, (_, index) => `count n${index} 1`))
  expect(evidence.faults).toEqual(["it reported more than the limit of 100 different counts"])
})
