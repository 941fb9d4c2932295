import { StopgapError } from "../core/errors.ts"
import type { Output, Run } from "../core/job/run.ts"
import { own, suggestion } from "../core/names.ts"
import { parseSchedule } from "../core/schedule/schedule.ts"
import { fixedExpressions, meeting } from "../core/schedule/slots.ts"
import { isoTime } from "../core/time.ts"
import { settle, settledJob } from "../ledger/settle.ts"
import { withRememberedJobs } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { findRun, recentRuns } from "../store/runs.ts"
import { type RunView, runView } from "./views.ts"

export interface ListedRun extends RunView {
  /** The slot that it met, for a job with fixed times. */
  readonly slot: string | null
  /** The run before it had met that slot already. */
  readonly repeat: boolean
}

const isStart = ({ outcome, reason }: Run): boolean => outcome !== "skipped" || reason !== "overlap"

/** Newest first. */
export async function listRuns(
  project: Project,
  name: string,
  limit: number,
): Promise<{ runs: ListedRun[] }> {
  const { job } = await settledJob(project, name)
  const schedule = parseSchedule(fixedExpressions(job), job.timezone)
  // One more than is shown, to tell whether the oldest is a repeat.
  const rows = await recentRuns(project.store, job.name, limit + 1)
  const starts = rows.filter(isStart)
  const met = new Map(
    starts.map((run, index) => [run, meeting(schedule, run.startedAt, starts[index + 1]?.startedAt)]),
  )
  const runs = rows.slice(0, limit).map((run) => ({
    ...runView(run),
    slot: isoTime(met.get(run)?.slot),
    repeat: met.get(run)?.repeat ?? false,
  }))
  return { runs }
}

/** `which` is a run's id, or a job's name for the run that its findings speak of. */
export async function runLog(project: Project, which: string): Promise<RunView & { output: Output }> {
  const states = await settle(project)
  const { jobs } = withRememberedJobs(project.plan, states)
  const job = own(jobs, which)
  const id = job ? (states.get(which)?.last?.id ?? (await recentRuns(project.store, which, 1))[0]?.id) : which
  if (id === undefined)
    throw new StopgapError(`${which} has not run yet.`, `Start it with: stopgap run ${which}`)
  const record = await findRun(project.store, id)
  if (record) return { ...runView(record.run), output: record.output ?? { head: "", tail: "", bytes: 0 } }
  throw new StopgapError(
    `There is no run or job "${which}".`,
    `\`stopgap runs JOB\` lists the ids. Jobs: ${suggestion(which, Object.keys(jobs))}`,
  )
}
