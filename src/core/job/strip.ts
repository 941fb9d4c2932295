import { groupBy } from "../group.ts"
import type { JobPlan } from "../plan/job.ts"
import { earliest, intervalOf, parseSchedule, type Schedule } from "../schedule/schedule.ts"
import { fixedExpressions, graceAfter, recentSlots, slotMetBy } from "../schedule/slots.ts"
import type { Duration, Instant } from "../time.ts"
import { isAllZero, type Outcome, type Run } from "./run.ts"

/**
 * `nothing`: ok, and every count was zero. `mended`: ok, after a failure in the same slot.
 * `due`: its slot has come, and its grace has not run out.
 */
export type MarkKind =
  "ok" | "nothing" | "mended" | "skipped" | "held" | "failed" | "running" | "missed" | "due"

/** One slot of a job's recent past. A job without fixed slots has one for each run. */
export interface Mark {
  readonly kind: MarkKind
  readonly at: Instant
  /** The run that speaks for the slot: the newest that was not a skip. */
  readonly run?: Run
  readonly runs: number
}

export interface StripRecord {
  /** Newest first. */
  readonly runs: readonly Run[]
  /** When a person's step counted as done because its dataset changed. */
  readonly changes: readonly Instant[]
  /** Slots before this were not watched, so they cannot have been missed. */
  readonly watchedSince: Instant
  /** Whether there may have been older runs than those given. */
  readonly hasOlderRuns: boolean
  /** Whether the job has a `missed` finding, which the strip must not contradict. */
  readonly isMissed: boolean
}

const KINDS: Readonly<Record<Outcome, MarkKind>> = {
  ok: "ok",
  skipped: "skipped",
  running: "running",
  unsynced: "held",
  blocked: "held",
  failed: "failed",
  unproven: "failed",
  lost: "failed",
}

export function markKindOf({ outcome, counts }: Pick<Run, "outcome" | "counts">): MarkKind {
  return outcome === "ok" && isAllZero(counts) ? "nothing" : KINDS[outcome]
}

/** `runs` are those of one slot, newest first. */
function markOf(at: Instant, runs: readonly [Run, ...Run[]]): Mark {
  const run = runs.find(({ outcome }) => outcome !== "skipped") ?? runs[0]
  const isMended = run.outcome === "ok" && runs.some(({ outcome }) => KINDS[outcome] === "failed")
  return { kind: isMended ? "mended" : markKindOf(run), at, run, runs: runs.length }
}

function unmetSlots(
  schedule: Schedule,
  met: Map<Instant, Mark>,
  since: Instant,
  now: Instant,
  most: number,
): Instant[] {
  return recentSlots(schedule, since + 1, now, most).filter((slot) => !met.has(slot))
}

/** Another starter's interval has no fixed slots: each run is due one interval after the start before it. */
function unmetIntervals(
  job: JobPlan,
  interval: Duration,
  starts: readonly Instant[],
  now: Instant,
  most: number,
): Instant[] {
  const grace = graceAfter(job, 0, interval)
  return starts.flatMap((start, index) => {
    const next = starts[index + 1]
    const count = Math.floor(((next === undefined ? now : next - grace) - start) / interval)
    return Array.from({ length: Math.min(count, most) }, (_, back) => start + (count - back) * interval)
  })
}

/** The last `most` slots, oldest first, with those that no run came for. */
export function stripOf(job: JobPlan, record: StripRecord, now: Instant, most: number): Mark[] {
  const { runs, changes, watchedSince, hasOlderRuns, isMissed } = record
  const fixed = fixedExpressions(job)
  const schedule = parseSchedule(fixed, job.timezone)
  const interval = fixed.length > 0 ? undefined : earliest(job.expected.map(intervalOf))
  const since = Math.max(watchedSince, hasOlderRuns ? (runs.at(-1)?.startedAt ?? 0) : 0)

  const slotOf = (start: Instant): Instant => slotMetBy(schedule, start) ?? start
  const bySlot = groupBy(runs, ({ startedAt }) => String(slotOf(startedAt)))
  const marks = new Map([...bySlot].map(([at, own]) => [Number(at), markOf(Number(at), own)]))
  for (const at of changes.map(slotOf))
    if (at > since && !marks.has(at)) marks.set(at, { kind: "ok", at, runs: 0 })
  const starts = [since, ...[...marks.keys()].filter((at) => at > since).sort((a, b) => a - b)]
  const unmet = interval
    ? unmetIntervals(job, interval, starts, now, most)
    : unmetSlots(schedule, marks, since, now, most)
  const newestMet = Math.max(0, ...marks.keys())
  const absences = unmet.map((at): Mark => {
    const following = interval ? at + interval : schedule.next(at)
    const isOverdue = isMissed && now >= at + graceAfter(job, at, following)
    return { kind: at < newestMet || isOverdue ? "missed" : "due", at, runs: 0 }
  })
  return [...marks.values(), ...absences].sort((a, b) => a.at - b.at).slice(-most)
}
