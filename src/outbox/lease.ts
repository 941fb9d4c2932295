import type { Identity } from "../core/identity.ts"
import type { Duration, Instant } from "../core/time.ts"
import { isAlive, ownIdentity } from "../host/identity.ts"
import { documents } from "../store/documents.ts"
import type { Transaction } from "../store/port.ts"

/** The right to deliver a channel's messages. With one holder at a time, they go out once and in order. */
interface Lease {
  readonly holder: Identity
  /** Tells apart two deliveries within one process. */
  readonly token: string
  readonly renewedAt: Instant
  readonly lasts: Duration
}

const leases = documents<Lease>("delivery-lease")

/** Time counts both ways, so that a clock that was set back cannot stretch a lease. */
function isInForce({ holder, renewedAt, lasts }: Lease, now: Instant): boolean {
  return Math.abs(now - renewedAt) < lasts && isAlive(holder) !== false
}

/** Whether nobody else holds the channel. The answer stands until the transaction ends. */
export async function isOpenTo(
  tx: Transaction,
  channel: string,
  token: string,
  now: Instant,
): Promise<boolean> {
  const lease = (await leases.lock(tx, [channel])).get(channel)
  return lease === undefined || lease.token === token || !isInForce(lease, now)
}

export function takeLease(tx: Transaction, channel: string, terms: Omit<Lease, "holder">): Promise<void> {
  return leases.put(tx, [[channel, { ...terms, holder: ownIdentity() }]])
}

export function releaseLease(tx: Transaction, channel: string): Promise<void> {
  return leases.remove(tx, [channel])
}
