import { about, type FindingCode } from "../core/finding.ts"
import { RUN_CODES, runConcerns } from "../core/job/concerns.ts"
import type { JobState } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { DAY, type Duration, type Instant, MINUTE } from "../core/time.ts"
import { deliverInBackground } from "../outbox/background.ts"
import type { Project } from "../project.ts"
import type { RunResult } from "../run/request.ts"
import { pruneRuns } from "../store/runs.ts"

const LONGEST_BETWEEN_LOOKS: Duration = MINUTE

export interface JobStanding {
  readonly job: JobPlan
  readonly state: JobState
}

/** The failure that a job has only just recovered from, which may have come and gone between two looks. */
function justMended(
  { job, state: { mended, failing } }: JobStanding,
  now: Instant,
): (JobStanding & { at: Instant })[] {
  const isRecent = mended && !failing && now >= mended.at && now < mended.at + LONGEST_BETWEEN_LOOKS
  return isRecent ? [{ job, state: mended, at: mended.at }] : []
}

/** Queues the notices that these jobs' runs call for, without waiting for a sweep. */
export async function noticeRuns(project: Project, standings: readonly JobStanding[]): Promise<void> {
  const told = standings.filter(({ job }) => job.notify.length > 0)
  if (told.length === 0) return
  const { notify } = await import("../ledger/alerts/notify.ts")
  const now = project.clock()
  const look = (at: readonly JobStanding[], codes: readonly FindingCode[], asOf: Instant): Promise<unknown> =>
    notify(
      project,
      at.flatMap(({ job, state }) => about("job", job.name, runConcerns(job, state, now))),
      { only: at.map(({ job }) => ({ subjectKind: "job", subject: job.name, codes })), asOf },
    )
  // The first look opens what was missed and the second closes it, which makes one message with both times.
  const mended = told.flatMap((standing) => justMended(standing, now))
  if (mended.length > 0) await look(mended, [], Math.min(...mended.map(({ at }) => at)) - 1)
  await look(told, RUN_CODES, project.clock())
}

function isFirstOfDay({ recentStarts = [] }: JobState): boolean {
  const [earlier, latest] = recentStarts.slice(-2).map((start) => Math.floor(start / DAY))
  return latest !== undefined && latest !== earlier
}

/**
 * The little of a sweep that a run does for its own job, for people who have no other sweep.
 * It never throws: the run is on record, and whatever is missed here the next run or sweep makes up.
 */
export async function afterRun(
  project: Project,
  standing: RunResult,
  deliver: (project: Project) => Promise<unknown> = deliverInBackground,
): Promise<void> {
  if (standing.isSpooled) return
  try {
    await noticeRuns(project, [standing])
    await deliver(project)
    if (isFirstOfDay(standing.state))
      await pruneRuns(project.store, standing.job.name, project.clock() - project.plan.retention)
  } catch {}
}
