import fc from "fast-check"
import { expect, test } from "vitest"
import { redactor } from "../core/redaction.ts"
import { Capture } from "./capture.ts"
import { splitLines } from "./lines.ts"

function captured(chunks: string[], secrets: string[] = []) {
  const capture = new Capture()
  for (const chunk of chunks) capture.add(Buffer.from(chunk))
  return capture.output(redactor(secrets))
}

test("however output is cut into chunks, its true start and end are kept", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 20_000 }), { minLength: 1, maxLength: 6 }), (sizes) => {
      const chunks = sizes.map((size) => Array.from({ length: size }, (_, index) => index).join())
      const whole = chunks.join("")
      const { head, tail, bytes } = captured(chunks)
      expect([bytes, whole.startsWith(head), whole.endsWith(tail)]).toEqual([whole.length, true, true])
      expect(head.length + tail.length).toBe(tail ? 64 * 1024 : whole.length)
    }),
    { numRuns: 30 },
  )
})

test("no part of a secret survives at a cut", () => {
  for (let shift = 0; shift < 20; shift++) {
    const { head, tail } = captured(
      ["-".repeat(shift), "QQQQQQQQQQQQQQQQQZ ".repeat(20_000)],
      ["QQQQQQQQQQQQQQQQQZ"],
    )
    expect(head + tail).not.toMatch(/[QZ]/)
  }
})

test("lines are the same wherever the chunks end, even inside a character", () => {
  const bytes = Buffer.from("größe 1\r\nzwei\rdrei\n\nvier")
  for (let cut = 0; cut <= bytes.length; cut++) {
    const lines: string[] = []
    const splitter = splitLines((line) => lines.push(line))
    splitter.write(bytes.subarray(0, cut))
    splitter.write(bytes.subarray(cut))
    splitter.end()
    expect(lines).toEqual(["größe 1", "zwei", "drei", "vier"])
  }
})
