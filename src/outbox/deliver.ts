import { backoff, type Delivery, isDue } from "../core/delivery.ts"
import { newId } from "../core/ids.ts"
import { channelCalled } from "../core/plan/channel.ts"
import { type Duration, type Instant, SECOND } from "../core/time.ts"
import { pause } from "../host/pause.ts"
import type { Project } from "../project.ts"
import { waitingChannels } from "../store/backlog.ts"
import { firstPending, type PendingMessage, recordAttempt } from "../store/messages.ts"
import type { Transaction } from "../store/port.ts"
import { attempt, timeoutOf } from "./attempt.ts"
import { isOpenTo, releaseLease, takeLease } from "./lease.ts"
import { adoptRenamedMessages } from "./rename.ts"

export interface DeliverOptions {
  /** Breaks off the attempts under way. Their messages stay due. */
  readonly signal?: AbortSignal
  /** Ignores backoff, and waits its turn where another process is delivering. */
  readonly force?: boolean
  /** No further message is begun after this time. */
  readonly until?: Instant
}

/** How many attempts ended in each state. */
export type Tally = Record<Delivery["state"], number>

/** A lease outlasts its attempt by this much, for the store's own delays. */
const LEASE_MARGIN: Duration = 30 * SECOND
const LEASE_POLL: Duration = 50

function record(tx: Transaction, message: PendingMessage, delivery: Delivery, now: Instant): Promise<void> {
  if (delivery.state !== "pending")
    return recordAttempt(tx, message, delivery, { dueAt: now, settledAt: now })
  const wait = backoff(message.attempts + 1, Math.random(), delivery.retryAfter)
  return recordAttempt(tx, message, delivery, { dueAt: now + wait, settledAt: null })
}

/** Sends one channel's messages in order, until none is left or one has to wait. */
export async function deliverChannel(
  project: Project,
  channel: string,
  { signal, force, until = Number.POSITIVE_INFINITY }: DeliverOptions,
  tally: Tally = { delivered: 0, pending: 0, rejected: 0 },
): Promise<void> {
  const { store, clock, plan, secrets } = project
  const redact = secrets.redactor()
  const token = newId(clock())
  // An attempt makes two requests at most.
  const lasts = 2 * timeoutOf(channelCalled(plan.channels, channel)) + LEASE_MARGIN

  // The lease is given up in the transaction that finds nothing to do, so a message queued meanwhile is
  // either found here or delivered by its sender.
  const claimNext = async (tx: Transaction, isWanted: boolean): Promise<PendingMessage | "held" | "done"> => {
    if (!(await isOpenTo(tx, channel, token, clock()))) return "held"
    const next = isWanted && !signal?.aborted && clock() < until ? await firstPending(tx, channel) : undefined
    if (next && (force || isDue(next, clock()))) {
      await takeLease(tx, channel, { token, renewedAt: clock(), lasts })
      return next
    }
    await releaseLease(tx, channel)
    return "done"
  }

  let claim = await store.transaction((tx) => claimNext(tx, true))
  while (claim === "held" && force && !signal?.aborted) {
    await pause(LEASE_POLL, signal)
    claim = await store.transaction((tx) => claimNext(tx, true))
  }
  while (typeof claim === "object") {
    const message = claim
    const delivery = await attempt(project, message, redact, signal)
    const isSettled = delivery.state !== "pending"
    tally[delivery.state]++
    claim = await store.transaction(async (tx) => {
      if (isSettled || !signal?.aborted) await record(tx, message, delivery, clock())
      return claimNext(tx, isSettled)
    })
  }
}

/** Delivers on all channels, or `only` one. They run side by side, so a slow one holds up no other. Calls may overlap. */
export async function deliverDue(
  project: Project,
  { only, ...options }: DeliverOptions & { readonly only?: string } = {},
): Promise<Tally> {
  await adoptRenamedMessages(project)
  const tally: Tally = { delivered: 0, pending: 0, rejected: 0 }
  const waiting = await waitingChannels(project.store)
  const due = waiting.filter(
    (first) => (only ?? first.channel) === first.channel && (options.force || isDue(first, project.clock())),
  )
  // All must end before an error may close the store, or what they delivered would go unrecorded.
  const results = await Promise.allSettled(
    due.map(({ channel }) => deliverChannel(project, channel, options, tally)),
  )
  for (const result of results) if (result.status === "rejected") throw result.reason
  return tally
}
