import { explain } from "../core/errors.ts"
import type { Setback } from "../core/job/event.ts"
import type { RunStart } from "../core/job/run.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Project } from "../project.ts"

type Producer = Pick<RunStart, "id" | "startedAt">

/** Notes what the job's datasets and their sources hold before it works. */
export async function prepareDatasetAudit(project: Project, job: JobPlan, run: Producer): Promise<void> {
  if (job.produces.length === 0) return
  const { prepareAudit } = await import("../measure/audit.ts")
  // Only the store can fail here, and its trouble must not stop the work.
  await prepareAudit(project, job.produces, run).catch(() => {})
}

/** Judges the produced datasets that are due after the work, or those marked `after_sync`. */
export async function auditDatasets(
  project: Project,
  job: JobPlan,
  run: Producer,
  after: "work" | "sync",
): Promise<Setback | undefined> {
  const names = job.produces.filter((name) => project.plan.datasets[name]?.afterSync === (after === "sync"))
  if (names.length === 0) return undefined
  const { auditProduced } = await import("../measure/audit.ts")
  const faults = await auditProduced(project, names, run).catch((error) => [
    `the audit could not be done: ${explain(error)}`,
  ])
  return faults.length ? { outcome: "unproven", reason: faults.join("; ") } : undefined
}
