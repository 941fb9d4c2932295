import { type Age, ageOf } from "../core/age.ts"
import type { Finding } from "../core/finding.ts"
import { attendanceOf, producerStanding, startsOf } from "../core/findings.ts"
import { graphOf } from "../core/graph.ts"
import { isRetired } from "../core/handover/retired.ts"
import { type HandoverStatus, handoverStatus } from "../core/handover/status.ts"
import { type Activity, activityOf, nextRunInWords } from "../core/job/activity.ts"
import { currentPeriod, type PeriodState } from "../core/job/period.ts"
import type { Counts, Outcome } from "../core/job/run.ts"
import { judgeMirror, type MirrorVerdict } from "../core/mirror.ts"
import { own, UnknownName } from "../core/names.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import { isoTime } from "../core/time.ts"
import type { NodeStatus } from "./nodes.ts"
import type { Survey } from "./survey.ts"
import { type CursorView, cursorView, type FindingView, findingView } from "./views.ts"

export interface JobStatus {
  readonly name: string
  readonly schedule: readonly string[]
  readonly lastOutcome: Outcome | null
  readonly lastCounts: Counts
  readonly lastStartedAt: string | null
  readonly lastAnsweredAt: string | null
  readonly lastOkAt: string | null
  readonly nextDueAt: string | null
  readonly period: { readonly id: string; readonly state: PeriodState } | null
  readonly cursor: CursorView | null
  readonly activity: Activity
  /** What a run would do if it started now, and why. */
  readonly nextRun: string
  readonly retired: boolean
}

export interface DatasetStatus {
  readonly name: string
  /** Null when it has never been looked at, or could not be read. */
  readonly rows: number | null
  readonly observedAt: string | null
  readonly age: Pick<Age, "state" | "oldest" | "newest" | "days" | "sentence"> | null
  readonly mirror: {
    readonly source: string
    readonly sourceRows: number
    readonly state: MirrorVerdict["state"]
    readonly sentence: string
  } | null
  readonly producers: readonly string[]
  readonly readers: readonly string[]
  readonly retired: boolean
}

export interface Status {
  readonly at: string
  readonly lastSweepAt: string | null
  readonly jobs: readonly JobStatus[]
  readonly datasets: readonly DatasetStatus[]
  readonly handovers: readonly HandoverStatus[]
  /** The `serve` processes that share a PostgreSQL store. */
  readonly nodes: readonly NodeStatus[]
  readonly findings: readonly (FindingView & { readonly withAges: string; readonly since: string | null })[]
}

export function jobStatus(survey: Survey, job: JobPlan): JobStatus {
  const { now } = survey
  const state = survey.jobs.get(job.name) ?? {}
  const { nextDueAt, concerns } = attendanceOf(survey, job, now)
  const recentStarts = startsOf(survey, job)
  const period = currentPeriod(job, state, now)
  return {
    name: job.name,
    schedule: [...job.schedule, ...job.expected, ...job.after.map((name) => `after ${name}`)],
    lastOutcome: state.last?.outcome ?? null,
    lastCounts: state.last?.counts ?? {},
    lastStartedAt: isoTime(recentStarts.at(-1)),
    lastAnsweredAt: isoTime(state.lastAnsweredAt),
    lastOkAt: isoTime(state.lastOkAt),
    nextDueAt: isoTime(nextDueAt),
    period: period ? { id: period.id, state: period.state } : null,
    cursor: job.cursor ? cursorView(state.cursor) : null,
    activity: activityOf(
      { ...state, recentStarts },
      concerns.some(({ code }) => code === "missed"),
      now,
    ),
    nextRun: nextRunInWords(job, state, now),
    retired: isRetired(survey.plan, "job", job.name),
  }
}

export function datasetStatus(survey: Survey, dataset: DatasetPlan): DatasetStatus {
  const { name } = dataset
  const { rows = null, observedAt, age: facts, mirror } = survey.datasets.get(name) ?? {}
  const producer = producerStanding(survey, dataset, survey.now)
  const verdict = mirror && rows !== null && judgeMirror(name, mirror, producer)
  const age = facts && rows !== null && ageOf(dataset, { rows, age: facts }, survey.now)
  return {
    name,
    rows,
    observedAt: isoTime(observedAt),
    age: age
      ? { state: age.state, oldest: age.oldest, newest: age.newest, days: age.days, sentence: age.sentence }
      : null,
    mirror: verdict
      ? {
          source: mirror.source,
          sourceRows: mirror.sourceRows,
          state: verdict.state,
          sentence: `${verdict.clause}.`,
        }
      : null,
    producers: producer.names,
    readers: graphOf(survey.plan)
      .readersOf({ kind: "dataset", name })
      .map((reader) => reader.name),
    retired: isRetired(survey.plan, "dataset", name),
  }
}

/** Throws at the first name that is no job, dataset or handover. */
export function checkNames(plan: Plan, names: readonly string[]): void {
  const unknown = names.find(
    (name) => !own(plan.jobs, name) && !own(plan.datasets, name) && !own(plan.handovers, name),
  )
  if (unknown !== undefined)
    throw new UnknownName(
      "job or dataset",
      unknown,
      Object.keys({ ...plan.jobs, ...plan.datasets, ...plan.handovers }),
    )
}

/** With no names, all. What is wrong with Stopgap itself is left out once subjects are named. */
export function findingsAbout(findings: readonly Finding[], names: readonly string[]): Finding[] {
  return findings.filter(
    ({ subjectKind, subject }) =>
      names.length === 0 || (subjectKind !== "stopgap" && names.includes(subject)),
  )
}

/** With no names, of everything. */
export function statusOf(survey: Survey, names: readonly string[] = []): Status {
  const { plan, now, sweep } = survey
  checkNames(plan, names)
  const isWanted = ({ name }: { name: string }): boolean => names.length === 0 || names.includes(name)
  return {
    at: isoTime(now),
    lastSweepAt: isoTime(sweep?.lastAt),
    jobs: Object.values(plan.jobs)
      .filter(isWanted)
      .map((job) => jobStatus(survey, job)),
    datasets: Object.values(plan.datasets)
      .filter(isWanted)
      .map((dataset) => datasetStatus(survey, dataset)),
    handovers: Object.values(plan.handovers)
      .filter(isWanted)
      .map((handover) => handoverStatus(handover, survey.handovers?.get(handover.name))),
    nodes: survey.nodes,
    findings: findingsAbout(survey.findings, names).map((finding) => ({
      ...findingView(finding),
      withAges: finding.withAges ?? finding.sentence,
      since: isoTime(finding.since),
    })),
  }
}
