import { type Clock, DAY, type Instant } from "../core/time.ts"

export const DAYS_REPLAYED = 30

export type Action = () => unknown

/** A month that ends now. Its clock jumps from cue to cue, and runs at its usual speed within each. */
export class Timeline {
  readonly start: Instant
  private readonly cues: { at: Instant; action: Action }[] = []
  private lead: number

  constructor(readonly end: Instant) {
    this.start = end - DAYS_REPLAYED * DAY
    this.lead = this.start - performance.now()
  }

  readonly clock: Clock = () => Math.floor(this.lead + performance.now())

  /** Cues for the same time keep their order. One outside the month is dropped. */
  at(at: Instant, action: Action): void {
    if (at >= this.start && at <= this.end) this.cues.push({ at, action })
  }

  async play(onProgress: (share: number) => void, signal: AbortSignal): Promise<void> {
    for (const { at, action } of this.cues.toSorted((a, b) => a.at - b.at)) {
      signal.throwIfAborted()
      this.lead += Math.max(0, at - this.clock())
      await action()
      onProgress((at - this.start) / (this.end - this.start))
    }
  }
}
