import type { JobState } from "../core/job/state.ts"
import { isSeen } from "../core/job/watching.ts"
import { named } from "../core/names.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Instant } from "../core/time.ts"
import type { Project } from "../project.ts"
import { abandonedRuns } from "./abandoned.ts"
import { commitAll, type Submission } from "./commit.ts"
import { importSpool } from "./spool.ts"
import { jobStates, withRememberedJobs } from "./states.ts"

function overdueEvents(
  project: Project,
  job: JobPlan,
  states: ReadonlyMap<string, JobState>,
  now?: Instant,
): Submission[] {
  const state = states.get(job.name)
  const awaitsRename = state?.lastPlace === undefined && job.was.some((name) => states.has(name))
  const seen = isSeen(job, state, now) && !awaitsRename ? [] : [{ kind: "seen" as const }]
  return [...seen, ...abandonedRuns(project, job, state ?? {})].map((event) => ({ job, event }))
}

/**
 * Brings the record up to date with what has happened unseen: spooled runs, new or renamed jobs, and runs whose
 * wrapper has died. Resolves to every job's state. With nothing to do it writes nothing.
 * Whoever judges schedules gives `now`, and so forgets the slots that lie far ahead of it. A mere reader must not.
 */
export async function settle(project: Project, now?: Instant): Promise<Map<string, JobState>> {
  await importSpool(project)
  const states = await jobStates.all(project.store)
  const jobs = Object.values(withRememberedJobs(project.plan, states).jobs)
  const submissions = jobs.flatMap((job) => overdueEvents(project, job, states, now))
  if (submissions.length === 0) return states
  await commitAll(project, submissions)
  return jobStates.all(project.store)
}

/** One job, as it stands once the record is up to date. */
export async function settledJob(project: Project, name: string): Promise<{ job: JobPlan; state: JobState }> {
  const states = await settle(project)
  return {
    job: named("job", withRememberedJobs(project.plan, states).jobs, name),
    state: states.get(name) ?? {},
  }
}
