import { open } from "node:fs/promises"
import { spool } from "../files/input.ts"
import type { Context, Lines } from "../port.ts"

const LINE_FEED = 0x0a

/**
 * What follows FROM for some of a file's `total` rows, by their rising positions. Finding lines costs far less than
 * parsing them. Undefined unless there is one line for each row: none blank, none left out, and no value of several.
 */
export async function excerptOf(
  { path, top, from }: Lines,
  positions: readonly number[],
  total: number,
  context: Context,
): Promise<string | undefined> {
  const wanted = [...Array(top).keys(), ...positions.map((position) => top + position)]
  let [line, next, endsInFeed] = [0, 0, true]

  const wantedIn = (bytes: Buffer): Buffer => {
    const picked: Buffer[] = []
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = bytes.indexOf(LINE_FEED, start) + 1 || bytes.length
      endsInFeed = bytes[end - 1] === LINE_FEED
      if (line === wanted[next]) picked.push(bytes.subarray(start, end))
      if (endsInFeed && line++ === wanted[next]) next++
    }
    return Buffer.concat(picked)
  }

  // A stream would make a new buffer for each read, and take twice as long.
  async function* pieces(): AsyncIterable<Buffer> {
    const buffer = Buffer.allocUnsafe(2 ** 22)
    const file = await open(path)
    try {
      for (;;) {
        const { bytesRead } = await file.read(buffer)
        if (bytesRead === 0) return
        yield wantedIn(buffer.subarray(0, bytesRead))
      }
    } finally {
      await file.close()
    }
  }

  const excerpt = await spool(pieces(), path, context)
  return line + Number(!endsInFeed) === top + total ? from(excerpt) : undefined
}
