import { type Duration, HOUR, type Instant, MINUTE, SECOND } from "./time.ts"

/** What came of one attempt. Whatever is not known to be delivered or condemned stays pending. */
export type Delivery =
  | { readonly state: "delivered" }
  | { readonly state: "pending"; readonly problem: string; readonly retryAfter?: Duration }
  | { readonly state: "rejected"; readonly problem: string }

export const DELIVERED: Delivery = { state: "delivered" }

const FIRST_WAIT: Duration = 2 * SECOND
const LONGEST_WAIT: Duration = 10 * MINUTE
const LONGEST_ASKED_WAIT: Duration = HOUR

/**
 * How long to wait after `failures` failed attempts, and at least as long as the receiver asked.
 * `chance`, from 0 to 1, keeps senders that failed together from returning together.
 */
export function backoff(failures: number, chance: number, asked: Duration = 0): Duration {
  const full = Math.min(FIRST_WAIT * 2 ** (failures - 1), LONGEST_WAIT)
  return Math.ceil(Math.max((full * (1 + chance)) / 2, Math.min(asked, LONGEST_ASKED_WAIT)))
}

/** A wait longer than any that `backoff` gives means that the clock was set back, which must not wedge a channel. */
export function isDue({ attempts, dueAt }: { attempts: number; dueAt: Instant }, now: Instant): boolean {
  return attempts === 0 || dueAt <= now || dueAt > now + LONGEST_ASKED_WAIT
}

/** A Retry-After header holds seconds or a date. */
export function parseRetryAfter(header: string | undefined, now: Instant): Duration | undefined {
  if (header === undefined) return undefined
  const wait = /^\d+(\.\d+)?$/.test(header) ? Number(header) * SECOND : Date.parse(header) - now
  return wait > 0 ? wait : undefined
}
