import { closeSync, readSync } from "node:fs"
import { Socket } from "node:net"
import { codeOf } from "../core/errors.ts"
import type { Duration } from "../core/time.ts"

/** Reads a FIFO as its bytes come. It starts paused, and closes the descriptor at the end or when destroyed. */
export interface PipeWatch {
  readonly destroyed: boolean
  resume(): void
  pause(): void
  destroy(): void
  once(event: "close", listener: () => void): void
}

/** `callback` is told how many bytes are in `buffer`, and returns `false` to pause. */
export type WatchPipe = (
  descriptor: number,
  buffer: Buffer,
  callback: (bytes: number) => boolean,
) => PipeWatch

/** A writer that was blocked on a full pipe needs a moment to fill it again, far less than any timer. */
const EAGER: Duration = 2
const LONGEST_REST: Duration = 50

/** The number of bytes, 0 at the end, or undefined while a writer is still there but silent. */
export function readNow(descriptor: number, buffer: Buffer): number | undefined {
  try {
    return readSync(descriptor, buffer)
  } catch (error) {
    if (codeOf(error) === "EAGAIN") return undefined
    throw error
  }
}

export const byEvents: WatchPipe = (fd, buffer, callback) => {
  const options = { fd, readable: true, writable: false, onread: { buffer, callback } }
  return new Socket(options)
}

/**
 * For macOS, whose kqueue never reports a FIFO's end, and reports a write only once it has returned. A write of more
 * than the FIFO's 8 KiB would wait for its reader for ever, and the reader for it.
 */
export const byPolling: WatchPipe = (descriptor, buffer, callback) => {
  let destroyed = false
  let heardAt = performance.now()
  let onClose: (() => void) | undefined
  let soon: NodeJS.Immediate | undefined
  let later: NodeJS.Timeout | undefined

  const pause = (): void => {
    clearImmediate(soon)
    clearTimeout(later)
  }
  const resume = (): void => {
    pause()
    if (destroyed) return
    const silence = performance.now() - heardAt
    if (silence < EAGER) soon = setImmediate(poll)
    else later = setTimeout(poll, Math.min(silence, LONGEST_REST))
  }
  const destroy = (): void => {
    if (destroyed) return
    destroyed = true
    pause()
    closeSync(descriptor)
    onClose?.()
  }
  const poll = (): void => {
    const bytes = readNow(descriptor, buffer)
    if (bytes) heardAt = performance.now()
    if (bytes === 0) destroy()
    else if (bytes === undefined || callback(bytes)) resume()
  }

  return {
    get destroyed() {
      return destroyed
    },
    resume,
    pause,
    destroy,
    once(_, listener) {
      onClose = listener
    },
  }
}

export const watchPipe: WatchPipe = process.platform === "linux" ? byEvents : byPolling
