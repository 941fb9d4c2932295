import fc from "fast-check"
import { expect, test } from "vitest"
import { byCodePoint } from "./words.ts"

test("text is ordered as its UTF-8 bytes are", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "B", "é", "\uFF5E", "😀", "😁"), maxLength: 3 })
  fc.assert(
    fc.property(text, text, (a, b) => {
      expect(byCodePoint(a, b)).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)))
    }),
  )
})
