const BAR_WIDTH = 24
const REDRAW_MS = 100
/** Quick work shows nothing. */
const QUIET_MS = 400

export interface Progress {
  /** `share` runs from 0 to 1; without it only the label shows. */
  update(label: string, share?: number): void
  finish(): void
}

/** One self-erasing line on stderr, only on a terminal. */
export function progressLine(): Progress {
  let nextDraw = performance.now() + QUIET_MS
  let isDrawn = false
  return {
    update(label, share) {
      if (!process.stderr.isTTY || performance.now() < nextDraw) return
      nextDraw = performance.now() + REDRAW_MS
      isDrawn = true
      const done = Math.min(1, share ?? 0)
      const bar = `${"█".repeat(Math.round(done * BAR_WIDTH)).padEnd(BAR_WIDTH, "░")} ${Math.round(done * 100)}% `
      process.stderr.write(
        `\r\x1b[K${`${share === undefined ? "" : bar}${label}`.slice(0, (process.stderr.columns || 80) - 1)}`,
      )
    },
    finish() {
      if (isDrawn) process.stderr.write("\r\x1b[K")
    },
  }
}
