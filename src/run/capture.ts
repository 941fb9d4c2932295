import type { Output } from "../core/job/run.ts"
import type { Redact } from "../core/redaction.ts"

const HEAD_BYTES = 16 * 1024
const TAIL_BYTES = 48 * 1024
/** Kept beyond each cut and dropped after redaction, so that a secret is not spared by being cut in two. */
const MARGIN = 4 * 1024
const HEAD_END = HEAD_BYTES + MARGIN
const CAPACITY = HEAD_END + MARGIN + TAIL_BYTES

/** The start and the end of any amount of output, in a fixed amount of memory. */
export class Capture {
  private buffer: Buffer | undefined
  private bytes = 0

  add(chunk: Uint8Array): void {
    // Most output, and every ping's body, comes in one small piece.
    this.buffer ??= Buffer.allocUnsafe(Math.min(chunk.length, CAPACITY))
    if (this.buffer.length < Math.min(this.bytes + chunk.length, CAPACITY))
      this.buffer = Buffer.concat([this.buffer], CAPACITY)
    const fitting = Math.max(0, Math.min(chunk.length, CAPACITY - this.bytes))
    if (fitting > 0) this.buffer.set(chunk.subarray(0, fitting), this.bytes)
    const overflow = chunk.subarray(Math.max(fitting, chunk.length - (CAPACITY - HEAD_END)))
    if (overflow.length > 0) {
      this.buffer.copyWithin(HEAD_END, HEAD_END + overflow.length)
      this.buffer.set(overflow, CAPACITY - overflow.length)
    }
    this.bytes += chunk.length
  }

  output(redact: Redact): Output | undefined {
    const { buffer, bytes } = this
    if (!buffer) return undefined
    const text = (start: number, end: number): string => redact(buffer.toString("utf8", start, end))
    if (bytes <= CAPACITY) return { head: text(0, bytes), tail: "", bytes }
    return { head: text(0, HEAD_END).slice(0, -MARGIN), tail: text(HEAD_END, CAPACITY).slice(MARGIN), bytes }
  }
}
