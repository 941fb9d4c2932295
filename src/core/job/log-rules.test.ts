import { expect, test } from "vitest"
import { linePattern } from "./log-rules.ts"

test("(?i) at the start ignores letter case", () => {
  expect(linePattern("(?i)^error").test("ERROR: no disk")).toBe(true)
  expect(linePattern("^error").test("ERROR: no disk")).toBe(false)
})

test.each([".*a(\\d)", ".+a(\\d)|b(\\d)", "(.*)a", "(.*)?b", ".*?a(\\d)", "(.*a|b)"])(
  "%s finds what it would without our anchor",
  (source) => {
    for (const line of ["a1 a2 b3", "x b3 b4", "xa1", "none"]) {
      const found = (pattern: RegExp) => Array.from(line.matchAll(pattern), (match) => [...match])
      expect(found(linePattern(source, "g"))).toEqual(found(new RegExp(source, "g")))
    }
  },
)

test("a pattern that starts with .* gets through the longest line", () => {
  expect(linePattern(".*ERROR.*").test("x".repeat(2 ** 20))).toBe(false)
})
