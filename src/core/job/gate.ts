import { spellMoment } from "../calendar.ts"
import type { JobPlan } from "../plan/job.ts"
import { earliest, intervalOf } from "../schedule/schedule.ts"
import { meeting, scheduleOf } from "../schedule/slots.ts"
import { HOUR, type Instant } from "../time.ts"
import { currentPeriod, periodAt } from "./period.ts"
import type { JobState, PendingWork } from "./state.ts"

/** What a run that starts now will do, and why. */
export type Passage =
  | { readonly action: "work" | "skip"; readonly because: string }
  | {
      readonly action: "sync"
      readonly because: string
      readonly pending: PendingWork
      /** The pending work is an earlier period's, so this period's own run follows. */
      readonly isEarlier: boolean
    }

export interface GateOptions {
  readonly force?: boolean
  /** Whether there is a sync step that can be run apart from the work. */
  readonly canSync: boolean
  /** This machine, when several share the store. */
  readonly host?: string
}

/** With no schedule to go by, a run this soon after unsynced work is taken for a retry, and a later one for the next run. */
const RETRY_WINDOW = HOUR

function isNewWorkDue(job: JobPlan, state: JobState, workedAt: Instant, now: Instant): boolean {
  if (state.dueAfter) return true
  // The slots of an interval are its starter's, and a start may come a little before the whole of it has passed.
  const interval = earliest([...job.schedule, ...job.expected].map(intervalOf))
  if (interval) return now - workedAt >= interval * 0.75
  const met = meeting(scheduleOf(job), now, workedAt)
  return met ? !met.repeat : now - workedAt > RETRY_WINDOW
}

const work = (because: string): Passage => ({ action: "work", because })
const skip = (because: string): Passage => ({ action: "skip", because })

function pendingPassage(
  job: JobPlan,
  state: JobState,
  pending: PendingWork,
  options: GateOptions,
  now: Instant,
): Passage {
  const sync = (because: string, isEarlier = false): Passage => ({
    action: "sync",
    because,
    pending,
    isEarlier,
  })
  const { startedAt, evidence } = pending.work
  const period = periodAt(job, startedAt)
  if (!options.canSync)
    return work("its last work was not proven synced, and there is no separate sync to retry")
  if (options.host !== undefined && options.host !== pending.work.host)
    return work("the unsynced work lies on another machine")
  if (pending.isOverwritten) return work("later work has replaced the unsynced work, and failed its audit")
  if (!period) {
    if (isNewWorkDue(job, state, startedAt, now))
      return work("new work is due, and its sync will cover the unsynced work too")
  } else if (period.id !== periodAt(job, now)?.id) {
    return sync(`the work for ${period.id} is still unsynced`, true)
  } else if (evidence.placeholder) {
    return work("the unsynced work is only a placeholder")
  } else if (startedAt < period.cutoff && now >= period.cutoff) {
    return work("the unsynced work began before the cutoff")
  }
  return sync("the work is done, but its sync is not proven")
}

export function gate(job: JobPlan, state: JobState, options: GateOptions, now: Instant): Passage {
  if (options.force) return work("it is forced")
  if (state.pending) return pendingPassage(job, state, state.pending, options, now)
  const period = currentPeriod(job, state, now)
  switch (period?.state) {
    case "final":
      return skip(`${period.id} is final`)
    case "provisional":
      return skip(
        `${period.id} has a provisional result until its cutoff, ${spellMoment(period.cutoff, job.timezone)}`,
      )
    case "stale":
      return work(`the result for ${period.id} was begun before the cutoff, which has now passed`)
    case "placeholder":
      return work(`${period.id} has only a placeholder`)
    default:
      return work(period ? `${period.id} has nothing good yet` : "nothing holds it back")
  }
}

/** A run that could make its period final waits for one that cannot, where any other is skipped as an overlap. */
export function waitsFor(job: JobPlan, holderStartedAt: Instant, now: Instant): boolean {
  const period = periodAt(job, now)
  return (
    period !== undefined &&
    job.finalAfter !== undefined &&
    now >= period.cutoff &&
    holderStartedAt < period.cutoff
  )
}
