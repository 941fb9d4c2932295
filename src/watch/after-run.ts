import { about } from "../core/finding.ts"
import { RUN_CODES, runConcerns } from "../core/job/concerns.ts"
import type { JobState } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { DAY, type Duration, MINUTE } from "../core/time.ts"
import { deliverInBackground } from "../outbox/background.ts"
import type { Project } from "../project.ts"
import type { RunResult } from "../run/request.ts"
import { pruneRuns } from "../store/runs.ts"

const LONGEST_BETWEEN_LOOKS: Duration = MINUTE

export interface JobStanding {
  readonly job: JobPlan
  readonly state: JobState
}

/** Queues the notices that these jobs' runs call for, without waiting for a sweep. */
export async function noticeRuns(project: Project, standings: readonly JobStanding[]): Promise<void> {
  const told = standings.filter(({ job }) => job.notify.length > 0)
  if (told.length === 0) return
  const { notify } = await import("../ledger/alerts/notify.ts")
  const now = project.clock()
  for (const { job, state } of told) {
    // A failure that came and went between two looks is opened now, to be closed below and told in one message.
    const { mended, failing } = state
    if (!mended || failing || now < mended.at || now > mended.at + LONGEST_BETWEEN_LOOKS) continue
    await notify(project, about("job", job.name, runConcerns(job, mended, now)), {
      only: [{ subjectKind: "job", subject: job.name, codes: [] }],
      asOf: mended.at - 1,
    })
  }
  const findings = told.flatMap(({ job, state }) => about("job", job.name, runConcerns(job, state, now)))
  await notify(project, findings, {
    only: told.map(({ job }) => ({ subjectKind: "job", subject: job.name, codes: RUN_CODES })),
  })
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
