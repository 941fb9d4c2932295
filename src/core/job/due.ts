import type { JobPlan } from "../plan/job.ts"
import { earliest, isAtBoot, parseSchedule } from "../schedule/schedule.ts"
import { dueSlot, type Gap } from "../schedule/slots.ts"
import { type Instant, MINUTE } from "../time.ts"
import type { Claim } from "./event.ts"
import { periodAt, periodState } from "./period.ts"
import { heldRun, type JobState, lastStartedAt } from "./state.ts"

/** The machine that would start the job. */
export interface Machine {
  readonly host: string
  readonly bootedAt: Instant
}

export interface Due {
  readonly claim: Claim
  /** The slots that passed with nobody there to start them. */
  readonly gap?: Gap
}

export function isForHost(subject: { readonly host?: string }, host: string): boolean {
  return subject.host === undefined || subject.host.toLowerCase() === host.toLowerCase()
}

/** Whether Stopgap ever starts this job by itself, on this machine. */
export function isSelfStarted(job: JobPlan, { host }: Machine): boolean {
  const hasTrigger = job.schedule.length > 0 || job.after.length > 0 || job.retryEvery !== undefined
  return hasTrigger && (job.run ?? job.copy) !== undefined && isForHost(job, host)
}

/** No slot up to this time is owed: it is claimed, a start has met it, or the schedule is younger. */
function settledUpTo(state: JobState, now: Instant): Instant {
  return Math.max(state.lastSlot ?? 0, lastStartedAt(state) ?? 0, state.watched?.since ?? now)
}

/** The time of boot is worked out from the uptime, and wanders a little. */
function bootSlot(job: JobPlan, upTo: Instant, { bootedAt }: Machine): Instant | undefined {
  const slot = Math.floor(bootedAt / MINUTE) * MINUTE
  return job.schedule.some(isAtBoot) && slot > upTo ? slot : undefined
}

/** Only a period that has been tried is tried again, so that midnight does not start the next day's work early. */
function retrySlot(job: JobPlan, state: JobState, now: Instant): Instant | undefined {
  const startedAt = lastStartedAt(state)
  if (job.retryEvery === undefined || startedAt === undefined || heldRun(state)) return undefined
  const period = periodAt(job, startedAt)
  if (!period) return undefined
  const standing = periodState(job, state, period, startedAt)
  const rested = Math.max(startedAt, state.lastSlot ?? 0) + job.retryEvery
  const slot = standing === "provisional" ? Math.max(rested, period.cutoff) : rested
  return standing !== "final" && Math.max(slot, now) < period.end ? slot : undefined
}

/** What the job should be started for now, if anything. */
export function dueNow(job: JobPlan, state: JobState, machine: Machine, now: Instant): Due | undefined {
  if (!isSelfStarted(job, machine)) return undefined
  const upTo = settledUpTo(state, now)
  const scheduled = dueSlot(parseSchedule(job.schedule, job.timezone), upTo, now)
  if (scheduled) return { claim: { slot: scheduled.slot }, gap: scheduled.gap }
  const slot = earliest([bootSlot(job, upTo, machine), retrySlot(job, state, now)])
  if (slot !== undefined && slot <= now) return { claim: { slot } }
  return state.dueAfter && job.after.length > 0 && !heldRun(state) ? { claim: { after: true } } : undefined
}

/** When to ask `dueNow` next, if the state stays as it is. It may lie in the past. */
export function nextDueAt(
  job: JobPlan,
  state: JobState,
  machine: Machine,
  now: Instant,
): Instant | undefined {
  const upTo = settledUpTo(state, now)
  return earliest([
    parseSchedule(job.schedule, job.timezone).next(upTo),
    bootSlot(job, upTo, machine),
    retrySlot(job, state, now),
    job.after.length > 0 && !heldRun(state) ? state.dueAfter?.at : undefined,
  ])
}
