import { type Duration, type Instant, SECOND } from "../../core/time.ts"
import type { SharedTime } from "../port.ts"

export const READ_TIME = `SELECT date_part('epoch', clock_timestamp()) * 1000 AS now,
  date_part('epoch', pg_postmaster_start_time()) * 1000 AS "startedAt"`

export interface TimeReading {
  readonly now: Instant
  readonly startedAt: Instant
}

/** A step this long means that one of the machines slept, or that the server's clock was set. */
const LEAP: Duration = 10 * SECOND

/**
 * The database's clock, carried between readings by this process's monotonic timer.
 * The machine's own time of day plays no part.
 */
export class DatabaseTime implements SharedTime {
  private offset: Duration | undefined
  private outageEndedAt: Instant = 0
  private isInOutage = false

  readonly now = (): Instant => Math.floor(performance.now() + (this.offset ?? performance.timeOrigin))

  reachableSince(): Instant {
    // Only a reading ends an outage, so one that has not been read past may be ending this moment.
    return this.isInOutage ? this.now() : this.outageEndedAt
  }

  noteOutage(): void {
    this.isInOutage = true
  }

  /**
   * The server read its clock at some point between the question and the answer. The offset moves only as far as it
   * must to agree with that, so an answer that was slow to arrive never sets the clock back.
   */
  async follow(ask: () => Promise<TimeReading>): Promise<void> {
    const askedAt = performance.now()
    const { now, startedAt } = await ask()
    const [least, most] = [now - performance.now(), now - askedAt]
    const before = this.offset ?? least
    this.offset = Math.min(Math.max(before, least), most)
    const wasAway = this.isInOutage || this.offset - before > LEAP
    this.outageEndedAt = Math.max(this.outageEndedAt, startedAt, wasAway ? this.now() : 0)
    this.isInOutage = false
  }
}
