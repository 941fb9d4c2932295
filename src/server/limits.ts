import { type Clock, type Duration, type Instant, SECOND } from "../core/time.ts"

export const LARGEST_REQUEST_BYTES = 64 * 1024
export const MOST_WAITING_PINGS = 8192
/** For all the bodies of pings that are being read, or wait for the store. */
export const MOST_WAITING_BYTES = 64 * 2 ** 20
/** With this many jobs in the store, a ping creates no more. */
export const MOST_JOBS_FOR_CREATION = 20_000
export const MOST_CONNECTIONS = 10_000
/** For a request to arrive whole. */
export const REQUEST_TIMEOUT: Duration = 60 * SECOND

const MOST_REFUSALS = 100
export const REFUSAL_WINDOW: Duration = 10 * SECOND

/** Counts each address's wrong tokens and unknown ping URLs. Right ones always pass, since a proxy has one address for all. */
export class Refusals {
  private readonly counts = new Map<string, number>()
  private since: Instant = 0

  constructor(private readonly clock: Clock) {}

  /** Counts one, and says whether the address is now over its limit. */
  isTooMany(address = ""): boolean {
    const now = this.clock()
    if (Math.abs(now - this.since) >= REFUSAL_WINDOW) {
      this.counts.clear()
      this.since = now
    }
    const count = (this.counts.get(address) ?? 0) + 1
    this.counts.set(address, count)
    return count > MOST_REFUSALS
  }
}
