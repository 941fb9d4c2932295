import { datasetConcerns, type ProducerStanding } from "./dataset-findings.ts"
import type { DatasetState } from "./dataset-state.ts"
import { about, type Finding, sortFindings } from "./finding.ts"
import { graphOf, hasSchedule, startersOf } from "./graph.ts"
import { handoverConcerns } from "./handover/concerns.ts"
import { isRetired } from "./handover/retired.ts"
import type { HandoverState } from "./handover/state.ts"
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
  readonly datasets: ReadonlyMap<string, DatasetState>
  readonly handovers?: ReadonlyMap<string, HandoverState>
  readonly backlog: readonly Backlog[]
  readonly sweep?: SweepRecord
}

/** The subject of the findings about Stopgap itself. */
const ITSELF = "stopgap"

/** A person need not say that they have done their step, if what it produces has changed. */
export function startsOf({ jobs, datasets }: World, job: JobPlan): readonly Instant[] {
  const starts = jobs.get(job.name)?.recentStarts ?? []
  if (!job.by) return starts
  const changes = job.produces.flatMap((name) => datasets.get(name)?.changedAt ?? [])
  return [...starts, ...changes].sort((a, b) => a - b)
}

export function attendanceOf(world: World, job: JobPlan, now: Instant): Attendance {
  const { jobs, sweep } = world
  const state = jobs.get(job.name) ?? {}
  const record = {
    watchedSince: state.watched?.since ?? now,
    recentStarts: startsOf(world, job),
    runningSince: currentRun(state)?.start.startedAt,
    pausedAt: sweep?.pausedAt,
    resumedAt: sweep?.resumedAt,
  }
  return attendance(job, record, now)
}

function jobFindings(world: World, job: JobPlan, now: Instant): Finding[] {
  if (isRetired(world.plan, "job", job.name)) return []
  const state = world.jobs.get(job.name) ?? {}
  return about("job", job.name, [
    ...attendanceOf(world, job, now).concerns,
    ...runConcerns(job, state, now),
    notFinal(job, state, state.watched?.since ?? now, now),
    singlePersonConcern(world.plan, job, state),
  ])
}

export function producerStanding(world: World, { name }: DatasetPlan, now: Instant): ProducerStanding {
  const { plan, jobs, datasets } = world
  const producers = graphOf(plan).producersOf(name)
  const isOnTime = (job: JobPlan): boolean =>
    !attendanceOf(world, job, now).concerns.some(({ code }) => code === "missed")
  // The dataset knows of the runs that got as far as its audit. Those that did not have had their chance too.
  const failedStarts = producers.flatMap((job) => {
    const last = jobs.get(job.name)?.last
    return last && last.outcome !== "ok" ? [last.startedAt] : []
  })
  return {
    names: producers.map((job) => job.name),
    isKeepingUp: producers.some((job) => startersOf(plan, job).some(isOnTime)),
    lastRunStartedAt: Math.max(datasets.get(name)?.lastRun?.startedAt ?? 0, ...failedStarts),
  }
}

function datasetFindings(world: World, dataset: DatasetPlan, now: Instant): Finding[] {
  if (isRetired(world.plan, "dataset", dataset.name)) return []
  return about("dataset", dataset.name, [
    supplyConcern(world.plan, dataset),
    ...datasetConcerns(dataset, world.datasets.get(dataset.name), producerStanding(world, dataset, now), now),
  ])
}

function ownFindings({ plan, configProblem, jobs, backlog, sweep }: World, now: Instant): Finding[] {
  const scheduled = Object.values(plan.jobs).filter(hasSchedule)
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
  const ofDatasets = Object.values(world.plan.datasets).flatMap((dataset) =>
    datasetFindings(world, dataset, now),
  )
  const ofHandovers = Object.values(world.plan.handovers).flatMap((handover) =>
    about("handover", handover.name, handoverConcerns(handover, world.handovers?.get(handover.name))),
  )
  return sortFindings([...ofJobs, ...ofDatasets, ...ofHandovers, ...ownFindings(world, now)])
}
