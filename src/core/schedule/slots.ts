import type { JobPlan } from "../plan/job.ts"
import { type Duration, type Instant, MINUTE } from "../time.ts"
import { intervalOf, parseSchedule, type Schedule } from "./schedule.ts"

export const DEFAULT_GRACE: Duration = 10 * MINUTE
export const SLIGHTLY_EARLY: Duration = 2 * MINUTE
const MOST_SLOTS_COUNTED = 10_000

/** The slots that passed during downtime or sleep. The last of them is the one that still runs. */
export interface Gap {
  readonly from: Instant
  readonly to: Instant
  /** Both ends included. Counting stops at 10,000. */
  readonly slots: number
}

/** The job's slots, whoever starts it. */
export function scheduleOf(job: Pick<JobPlan, "schedule" | "expected" | "timezone">): Schedule {
  return parseSchedule([...job.schedule, ...job.expected], job.timezone)
}

/** Stopgap picks the slots of an interval that it starts itself. It cannot know those of another starter. */
export function fixedExpressions({ schedule, expected }: Pick<JobPlan, "schedule" | "expected">): string[] {
  return [...schedule, ...expected.filter((expression) => intervalOf(expression) === undefined)]
}

/** How late a start may be: the job's own grace, or ten minutes but at most until the following slot. */
export function graceAfter(
  job: Pick<JobPlan, "grace">,
  slot: Instant,
  following: Instant | undefined,
): Duration {
  return job.grace ?? Math.min(DEFAULT_GRACE, (following ?? Number.POSITIVE_INFINITY) - slot)
}

/** The slot to start now, if one has come since `claimedUpTo`. After downtime only the latest is due. */
export function dueSlot(
  schedule: Schedule,
  claimedUpTo: Instant,
  now: Instant,
): { slot: Instant; gap?: Gap } | undefined {
  const first = schedule.next(claimedUpTo)
  if (first === undefined || first > now) return undefined
  const slot = schedule.previous(now + 1) ?? first
  if (slot === first) return { slot }
  return { slot, gap: { from: first, to: slot, slots: countSlots(schedule, first, slot) } }
}

function countSlots(schedule: Schedule, first: Instant, last: Instant): number {
  let count = 1
  for (let slot = first; slot < last && count < MOST_SLOTS_COUNTED; count++)
    slot = schedule.next(slot) ?? last
  return count
}

/** The slot that a start meets: the coming one if the start is slightly early, or else the latest. */
export function slotMetBy(schedule: Schedule, start: Instant): Instant | undefined {
  const latest = schedule.previous(start + 1)
  const coming = schedule.next(start)
  if (coming === undefined) return latest
  const allowance = Math.min(SLIGHTLY_EARLY, (coming - (latest ?? 0)) / 4)
  return coming - start <= allowance ? coming : latest
}

/** The slot that a start meets, and whether the start before it had already met that slot. */
export function meeting(
  schedule: Schedule,
  start: Instant,
  previousStart?: Instant,
): { slot: Instant; repeat: boolean } | undefined {
  const slot = slotMetBy(schedule, start)
  if (slot === undefined) return undefined
  return { slot, repeat: previousStart !== undefined && slotMetBy(schedule, previousStart) === slot }
}

/** The last `most` slots from `since` to `now`, both included, oldest first. */
export function recentSlots(schedule: Schedule, since: Instant, now: Instant, most: number): Instant[] {
  const slots: Instant[] = []
  let slot = schedule.previous(now + 1)
  for (; slot !== undefined && slot >= since && slots.length < most; slot = schedule.previous(slot)) {
    slots.push(slot)
  }
  return slots.reverse()
}
