import { dayOf, spellDay, spellMoment } from "../calendar.ts"
import type { Concern } from "../finding.ts"
import type { JobPlan } from "../plan/job.ts"
import { ago, DAY, type Duration, type Instant, roughly, SECOND, spellDuration } from "../time.ts"
import { earliest, intervalOf, parseSchedule, type Schedule } from "./schedule.ts"
import { DEFAULT_GRACE, fixedExpressions, graceAfter, slotMetBy } from "./slots.ts"
import { shifted, type ZoneShift, zoneShift } from "./zone-shift.ts"

export interface AttendanceRecord {
  /** A schedule counts from when Stopgap first saw it. */
  readonly watchedSince: Instant
  /** Oldest first, at most 8, without overlap skips. */
  readonly recentStarts: readonly Instant[]
  readonly runningSince?: Instant
  /** When the sweeper last came back from downtime or sleep. */
  readonly resumedAt?: Instant
  /** Its last sweep before that. What was overdue by then gets no fresh grace. */
  readonly pausedAt?: Instant
}

export interface Attendance {
  readonly nextDueAt?: Instant
  readonly concerns: Concern<"job">[]
}

/** A laptop may sleep through a weekend. A host that is off for longer has missed its runs all the same. */
const LONGEST_EXCUSE: Duration = 3 * DAY

/** When a job is due: at fixed slots, or an interval after its last start, whichever comes first. */
interface Rhythm {
  readonly slots: Schedule
  readonly interval?: Duration
}

/** Whether a job starts, and ends, when it should. */
export function attendance(job: JobPlan, record: AttendanceRecord, now: Instant): Attendance {
  const declared = rhythmOf(job)
  const shift = shiftOf(job, declared.slots, record.recentStarts)
  // A job in the wrong zone is held to the times at which it really runs, so that its death is still noticed.
  const rhythm = shift ? { ...declared, slots: shifted(declared.slots, shift.by) } : declared
  const due = firstUnmet(rhythm, record, record.recentStarts.at(-1))
  const isMissed = due !== undefined && now >= deadline(job, rhythm, record, due)
  const concerns = [
    isMissed ? missed(job, record, due, now) : undefined,
    overrunning(job, rhythm, record, now),
    shift && zoneMismatch(job, shift),
  ].filter((concern) => concern !== undefined)
  return { nextDueAt: isMissed ? (rhythm.slots.next(now) ?? due) : due, concerns }
}

function rhythmOf(job: JobPlan): Rhythm {
  return {
    slots: parseSchedule(fixedExpressions(job), job.timezone),
    interval: earliest(job.expected.map(intervalOf)),
  }
}

function shiftOf(job: JobPlan, slots: Schedule, starts: readonly Instant[]): ZoneShift | undefined {
  if (job.expected.length === 0 || job.by) return undefined
  const lastOnTime = starts.findLastIndex((start) => {
    const slot = slotMetBy(slots, start)
    return slot === undefined || start <= slot + graceAfter(job, slot, slots.next(slot))
  })
  return zoneShift(slots, starts.slice(lastOnTime + 1))
}

function firstUnmet({ slots, interval }: Rhythm, record: AttendanceRecord, start = 0): Instant | undefined {
  const from = Math.max(record.watchedSince, start)
  const met = start > 0 ? slotMetBy(slots, start) : undefined
  return earliest([slots.next(Math.max(from, met ?? from)), interval && from + interval])
}

function deadline(job: JobPlan, rhythm: Rhythm, record: AttendanceRecord, due: Instant): Instant {
  const following = earliest([rhythm.slots.next(due), rhythm.interval && due + rhythm.interval])
  return withFreshGrace(record, due, graceAfter(job, due, following))
}

function withFreshGrace(
  { pausedAt = 0, resumedAt }: AttendanceRecord,
  due: Instant,
  grace: Duration,
): Instant {
  if (resumedAt === undefined || due + grace <= pausedAt) return due + grace
  return Math.max(due + grace, Math.min(resumedAt + grace, due + LONGEST_EXCUSE))
}

function missed(job: JobPlan, record: AttendanceRecord, due: Instant, now: Instant): Concern<"job"> {
  const lastStartedAt = record.recentStarts.at(-1)
  const place = job.host ? ` on ${job.host}` : ""
  const say = (when: string): string => {
    if (job.by) return `The step due on ${when} has not been done by ${job.by}.`
    if (lastStartedAt === undefined) return `It has never run${place}; the first run was due on ${when}.`
    return `The run due on ${when} did not start${place}, nor has any since.`
  }
  return {
    code: "missed",
    sentence: say(spellDay(dayOf(due, job.timezone))),
    withAges: say(`${spellMoment(due, job.timezone)} (${ago(due, now)})`),
    next: nextAfterMiss(job, record),
    since: due,
    facts: { dueAt: due, lastStartedAt },
  }
}

function nextAfterMiss(job: JobPlan, record: AttendanceRecord): string {
  if (job.by) {
    const people = job.standIn ? `${job.by} or ${job.standIn}` : job.by
    return `Ask ${people}, then record it with \`stopgap done ${job.name}\`.`
  }
  if (record.runningSince !== undefined) return "An earlier run is still going; end it, or let it finish."
  const place = job.host ? ` on ${job.host}` : ""
  return job.schedule.length > 0
    ? `Make sure that \`stopgap serve\` or \`stopgap tick\` runs${place}.`
    : `Look at the cron line or timer that starts it${place}.`
}

function overrunning(
  job: JobPlan,
  rhythm: Rhythm,
  record: AttendanceRecord,
  now: Instant,
): Concern<"job"> | undefined {
  const { runningSince } = record
  if (runningSince === undefined) return undefined
  const limit = runLimit(job, rhythm, record, runningSince)
  if (limit === undefined || now < limit) return undefined
  const past = job.timeout ? `past its timeout of ${spellDuration(job.timeout)}` : "and the next is overdue"
  return {
    code: "overrunning",
    sentence: `The run begun on ${spellDay(dayOf(runningSince, job.timezone))} is still going, ${past}.`,
    withAges: `A run has been going for ${roughly(now - runningSince)}, ${past}.`,
    next: `See what it is doing with \`stopgap runs ${job.name}\`, and end it if it hangs.`,
    since: limit,
    facts: { runningSince },
  }
}

/** The wrapper ends a run at its timeout, but nothing ends one that only pings. */
function runLimit(
  job: JobPlan,
  rhythm: Rhythm,
  record: AttendanceRecord,
  start: Instant,
): Instant | undefined {
  if (job.timeout) {
    const attempts = job.timeout + job.retries * (job.timeout + (job.retryDelay ?? SECOND))
    return withFreshGrace(record, start + attempts, job.grace ?? DEFAULT_GRACE)
  }
  const due = firstUnmet(rhythm, record, start)
  return due === undefined ? undefined : deadline(job, rhythm, record, due)
}

function zoneMismatch(job: JobPlan, { by, since }: ZoneShift): Concern<"job"> {
  const distance = spellDuration(Math.abs(by)).replace(/(\d+)([hm])/g, "$1 $2 ")
  return {
    code: "zone-mismatch",
    sentence: `The runs come ${distance}${by < 0 ? "early" : "late"} for a schedule read in ${job.timezone}.`,
    next: "Set the job's timezone to that of the machine that starts it, or correct its expected times.",
    since,
    facts: { shift: by },
  }
}
