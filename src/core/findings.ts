import { about, type Finding, sortFindings } from "./finding.ts"
import { runConcerns } from "./job/concerns.ts"
import { notFinal } from "./job/not-final.ts"
import { currentRun, type JobState } from "./job/state.ts"
import type { DatasetPlan } from "./plan/dataset.ts"
import type { JobPlan } from "./plan/job.ts"
import type { Plan } from "./plan/plan.ts"
import { type Attendance, attendance } from "./schedule/attendance.ts"
import { singlePersonConcern, supplyConcern } from "./supply.ts"
import type { Instant } from "./time.ts"
import { type Backlog, undeliveredConcerns } from "./undelivered.ts"
import { type SweepRecord, unwatchedConcern } from "./watchfulness.ts"

/** The config and all current records: everything that findings follow from. */
export interface World {
  /** With the jobs that only the store knows of. */
  readonly plan: Plan
  readonly configProblem?: string
  readonly jobs: ReadonlyMap<string, JobState>
  readonly backlog: readonly Backlog[]
  readonly sweep?: SweepRecord
}

/** The subject of the findings about Stopgap itself. */
const ITSELF = "stopgap"

export function attendanceOf({ jobs, sweep }: World, job: JobPlan, now: Instant): Attendance {
  const state = jobs.get(job.name) ?? {}
  const record = {
    watchedSince: state.watched?.since ?? now,
    recentStarts: state.recentStarts ?? [],
    runningSince: currentRun(state)?.start.startedAt,
    pausedAt: sweep?.pausedAt,
    resumedAt: sweep?.resumedAt,
  }
  return attendance(job, record, now)
}

export function jobFindings(world: World, job: JobPlan, now: Instant): Finding[] {
  const state = world.jobs.get(job.name) ?? {}
  return about("job", job.name, [
    ...attendanceOf(world, job, now).concerns,
    ...runConcerns(job, state, now),
    notFinal(job, state, state.watched?.since ?? now, now),
    singlePersonConcern(world.plan, job, state),
  ])
}

function datasetFindings(world: World, dataset: DatasetPlan): Finding[] {
  return about("dataset", dataset.name, [supplyConcern(world.plan, dataset)])
}

function ownFindings({ plan, configProblem, jobs, backlog, sweep }: World, now: Instant): Finding[] {
  const scheduled = Object.values(plan.jobs).filter(
    (job) => job.schedule.length > 0 || job.expected.length > 0,
  )
  const firstSeen = scheduled.reduce(
    (first, { name }) => Math.min(first, jobs.get(name)?.watched?.since ?? now),
    now,
  )
  return about("stopgap", ITSELF, [
    configProblem === undefined
      ? undefined
      : {
          code: "config-invalid",
          sentence: configProblem.replaceAll("\n", " "),
          next: "Fix it; until then the last good config is used.",
        },
    ...undeliveredConcerns(backlog, now),
    unwatchedConcern(sweep, scheduled.length > 0 ? firstSeen : undefined, now),
  ])
}

/** The one source of findings, for the CLI, the API, the dashboard, metrics and notices. */
export function deriveFindings(world: World, now: Instant): Finding[] {
  const ofJobs = Object.values(world.plan.jobs).flatMap((job) => jobFindings(world, job, now))
  const ofDatasets = Object.values(world.plan.datasets).flatMap((dataset) => datasetFindings(world, dataset))
  return sortFindings([...ofJobs, ...ofDatasets, ...ownFindings(world, now)])
}
