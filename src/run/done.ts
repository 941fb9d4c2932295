import type { ReportLine } from "../core/job/evidence.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { originHere } from "../host/origin.ts"
import type { Project } from "../project.ts"
import { functionStep } from "./function-step.ts"
import type { RunResult } from "./request.ts"
import { runJob } from "./run-job.ts"

/** Records that a person has done the job's work. Their word is audited like any job's. */
export function markDone(
  project: Project,
  job: JobPlan,
  by: string,
  lines: readonly ReportLine[] = [],
): Promise<RunResult> {
  const work = functionStep(({ report }) => lines.forEach(report))
  return runJob(project, job, { origin: { ...originHere("hand"), user: by }, steps: { work } })
}
