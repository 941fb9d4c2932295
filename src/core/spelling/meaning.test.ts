import fc from "fast-check"
import { expect, test } from "vitest"
import { meaningOf } from "./meaning.ts"

const options = { column: "amount", zone: "UTC", now: Date.UTC(2026, 9) }

function canonical(texts: string[], other?: "number" | "time" | "boolean", decimal?: "." | ",") {
  const meaning = meaningOf(texts, { ...options, decimal }, other)
  return texts.map((text) => meaning.canonical(text))
}

test.each([
  "-1234.50",
  "-1,234.5",
  "-1.234,50",
  "-1\u00a0234,5",
  "-1'234.50",
  "\u22121234.5",
  "(1234.50)",
  "1234.5-",
  "-1.2345E+3",
])("%s is -1234.5", (text) => {
  expect(canonical([text])).toEqual(["-1234.5"])
})

test("numbers stay exact", () => {
  expect(canonical(["9007199254740993", "-0.0", ".50", "12.", "1e-7", "+3", "12,34,567"])).toEqual([
    ...["9007199254740993", "0", "0.5", "12", "0.0000001", "3", "1234567"],
  ])
})

test("a double keeps its value however it is printed", () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (value) => {
      const [plain, exponential] = canonical([String(value), value.toExponential()])
      expect(plain).toBe(exponential)
      expect(Number(plain)).toBe(value + 0)
    }),
  )
})

test("the rest of the column decides what a comma is", () => {
  expect(canonical(["1,234", "0,5", "1.000"])).toEqual(["1.234", "0.5", "1000"])
  expect(canonical(["1,234", "0.5"])).toEqual(["1234", "0.5"])
  expect(() => canonical(["1,234", "17"])).toThrow('the comma of "1,234" could mark decimals or thousands')
  expect(canonical(["1,234"], undefined, ",")).toEqual(["1.234"])
  expect(canonical(["1.234", "0.5"], undefined, ",")).toEqual(["1.234", "0.5"])
})

test("codes and versions are text", () => {
  for (const texts of [["007", "7"], ["1.10", "1.2.3"], ["1,2,3"], ["(5"]])
    expect(meaningOf(texts, options).kind).toBe("text")
})

test("a cell with no value leaves its column numeric", () => {
  expect(canonical(["1.50", "n/a", "#DIV/0!"])).toEqual(["1.5", undefined, undefined])
})

test("a currency counts, except against a column of bare numbers", () => {
  expect(canonical(["$5.00", "5 €"])).toEqual(["5 $", "5 €"])
  expect(canonical(["-$5.00"], "number")).toEqual(["-5"])
})

test("booleans ignore letter case, and are 1 and 0 only against booleans", () => {
  expect(canonical(["TRUE", "False", "yes"])).toEqual(["true", "false", "true"])
  expect(canonical(["1", "0"])).toEqual(["1", "0"])
  expect(canonical(["1", "f"], "boolean")).toEqual(["true", "false"])
})

test("times are instants, and epoch numbers are times only against times", () => {
  expect(canonical(["3 Aug 2026", "2026-08-03T02:00:00.000+02:00"])).toEqual(
    Array(2).fill("2026-08-03T00:00:00Z"),
  )
  expect(canonical(["1767225600"])).toEqual(["1767225600"])
  expect(canonical(["1767225600"], "time")).toEqual(["2026-01-01T00:00:00Z"])
})
