import { StopgapError } from "../core/errors.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import { shellStep } from "./shell-step.ts"
import type { Step, Steps } from "./step.ts"

function configuredWork(plan: Plan, job: JobPlan): Step {
  if (job.run) return shellStep(job.run, plan.dir, "work")
  const { copy } = job
  if (copy) return async (context) => (await import("./copy-step.ts")).copyStep(copy)(context)
  throw new StopgapError(
    `The job "${job.name}" has nothing to run.`,
    job.by
      ? `Record the step with: stopgap done ${job.name}`
      : `Give it a run: line, or a command: stopgap run ${job.name} -- COMMAND`,
  )
}

/** The job's steps as its config gives them, except those that the caller supplies. */
export function stepsOf(plan: Plan, job: JobPlan, given: Partial<Steps> = {}): Steps {
  return {
    work: given.work ?? configuredWork(plan, job),
    sync: given.sync ?? (job.sync ? shellStep(job.sync, plan.dir, "aside") : undefined),
    syncedIf: given.syncedIf ?? (job.syncedIf ? shellStep(job.syncedIf, plan.dir, "aside") : undefined),
  }
}
