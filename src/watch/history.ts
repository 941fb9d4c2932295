import { StopgapError } from "../core/errors.ts"
import type { Output } from "../core/job/run.ts"
import { own, suggestion } from "../core/names.ts"
import { settle, settledJob } from "../ledger/settle.ts"
import { withRememberedJobs } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { findRun, recentRuns } from "../store/runs.ts"
import { type RunView, runView } from "./views.ts"

/** Newest first. */
export async function listRuns(project: Project, name: string, limit: number): Promise<{ runs: RunView[] }> {
  const { job } = await settledJob(project, name)
  return { runs: (await recentRuns(project.store, job.name, limit)).map(runView) }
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
