import { Readable } from "node:stream"
import fc from "fast-check"
import { expect, test } from "vitest"
import { StopgapError } from "../../core/errors.ts"
import { greeting, hearGreeting, lineOf, linesIn, replyIn, requestIn } from "./exchange.ts"

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'\n\r\u2028\0{}"\\'), fc.string({ unit: "binary", maxLength: 1 })),
})
const reply = fc.record(
  { id: fc.nat(), value: fc.array(fc.array(fc.option(anyText))) },
  { noNullPrototype: true },
)

/** As a pipe would deliver it: cut anywhere, also inside a character. */
function arriving(text: string, cuts: number[]) {
  const bytes = Buffer.from(text)
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]
  const chunks = edges.slice(1).map((end, index) => bytes.subarray(edges[index], end))
  return linesIn(Readable.from(chunks, { objectMode: false }).setEncoding("utf8"))
}

async function repliesIn(lines) {
  const replies = []
  for await (const line of lines) replies.push(replyIn(line))
  return replies
}

test("replies arrive as they were sent, after any banner and however they are cut", () =>
  fc.assert(
    fc.asyncProperty(anyText, fc.array(reply), fc.array(fc.nat()), async (banner, replies, cuts) => {
      const lines = arriving(banner + greeting("1.2.3") + replies.map(lineOf).join(""), cuts)
      expect((await hearGreeting(lines)).version).toBe("1.2.3")
      expect(await repliesIn(lines)).toEqual(replies)
    }),
  ))

test("a connection that breaks off never yields a part of a reply", () =>
  fc.assert(
    fc.asyncProperty(fc.array(reply, { minLength: 1 }), fc.nat(), async (replies, end) => {
      const text = replies.map(lineOf).join("")
      const heard = await repliesIn(arriving(text.slice(0, end % text.length), []))
      expect(heard).toEqual(replies.slice(0, Math.min(heard.length, replies.length - 1)))
    }),
  ))

test("any other line is an error that can be acted on", () => {
  fc.assert(
    fc.property(
      fc.oneof(anyText, fc.json(), fc.constantFrom("null", '{"id": 1}', '{"id": "1", "value": 2}')),
      (line) => {
        expect(() => replyIn(line)).toThrow(StopgapError)
        expect(() => requestIn(line)).toThrow(StopgapError)
      },
    ),
  )
})

test("neither a banner nor a line may be endless", async () => {
  async function* endless(chunk: string) {
    for (;;) yield chunk
  }
  await expect(hearGreeting(linesIn(endless("Welcome\n")))).rejects.toThrow("no greeting")
  await expect(linesIn(endless("x"), 1000).next()).rejects.toThrow("over the limit")
})
