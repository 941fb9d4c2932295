import { type Clock, DAY, type Instant } from "../core/time.ts"

const DAYS_REPLAYED = 30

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

  /** `afterEach` is told how much of the month has passed, from 0 to 1, and holds up the next cue. */
  async play(afterEach: (share: number) => Promise<void>, signal: AbortSignal): Promise<void> {
    for (const { at, action } of this.cues.toSorted((a, b) => a.at - b.at)) {
      signal.throwIfAborted()
      this.lead += Math.max(0, at - this.clock())
      await action()
      await afterEach((at - this.start) / (this.end - this.start))
    }
  }
}
