import { spellMoment } from "../calendar.ts"
import type { Concern } from "../finding.ts"
import type { JobPlan } from "../plan/job.ts"
import { DEFAULT_GRACE, scheduleOf } from "../schedule/slots.ts"
import type { Instant } from "../time.ts"
import { type Period, type PeriodState, periodAt, periodState } from "./period.ts"
import { currentRun, type JobState } from "./state.ts"

const SHORTFALLS: Readonly<Record<PeriodState, string | undefined>> = {
  absent: "has no result",
  unsynced: "has work that is not synced",
  placeholder: "ended with only a placeholder",
  provisional: "has only a result from before its cutoff",
  stale: "has only a result from before its cutoff",
  final: undefined,
}

/** The first period since the last final one in which something was due: a job for weekdays owes nothing on Sunday. */
function firstOwed(job: JobPlan, state: JobState, watchedSince: Instant): Period | undefined {
  const lastFinal = state.lastFinalAt === undefined ? undefined : periodAt(job, state.lastFinalAt)
  const firstWatched = periodAt(job, watchedSince)
  if (!firstWatched) return undefined
  const isFirstOwed =
    firstWatched.cutoff >= watchedSince || periodState(job, state, firstWatched, watchedSince) !== "absent"
  const from = Math.max(lastFinal?.end ?? 0, isFirstOwed ? firstWatched.start : firstWatched.end)
  return periodAt(job, scheduleOf(job).next(from - 1) ?? from)
}

function overdue(job: JobPlan, state: JobState, period: Period, now: Instant): Concern<"job"> | undefined {
  const standing = periodState(job, state, period, now)
  const hasCutoff = job.finalAfter !== undefined
  // With no cutoff to miss, a period without any result is the business of `missed` and `failed`.
  if (!hasCutoff && standing === "absent") return undefined
  const since =
    standing === "placeholder" || !hasCutoff ? period.end : period.cutoff + (job.grace ?? DEFAULT_GRACE)
  const runningSince = currentRun(state)?.start.startedAt ?? 0
  const mayYetSettle = runningSince >= period.cutoff && runningSince <= since && now < period.end
  const shortfall = SHORTFALLS[standing]
  if (now < since || mayYetSettle || !shortfall) return undefined
  return {
    code: "not-final",
    sentence: `The period ${period.id} ${shortfall}, and none since is final.`,
    withAges: `The period ${period.id} ${shortfall}; a final one was due by ${spellMoment(since, job.timezone)}.`,
    next: `See why with \`stopgap status ${job.name}\`, then run it again.`,
    since,
    facts: { period: period.id, state: standing },
  }
}

/** It stays open past the period's end, until a later period is final, so that midnight is not taken for a recovery. */
export function notFinal(
  job: JobPlan,
  state: JobState,
  watchedSince: Instant,
  now: Instant,
): Concern<"job"> | undefined {
  const owed = firstOwed(job, state, watchedSince)
  if (!owed) return undefined
  // The first one may have no result to speak of, and must not hide a later one that has.
  const laterWork = [...(state.synced ?? []), state.pending?.work].find(
    (work) => work && work.startedAt >= owed.end,
  )
  const later = laterWork && periodAt(job, laterWork.startedAt)
  return overdue(job, state, owed, now) ?? (later && overdue(job, state, later, now))
}
