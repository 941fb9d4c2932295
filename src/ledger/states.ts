import type { CursorDecision } from "../core/job/cursor.ts"
import type { JobState } from "../core/job/state.ts"
import { own } from "../core/names.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import { documents } from "../store/documents.ts"
import { history } from "../store/history.ts"

/** Read these freely. They are written by `commit` alone. */
export const jobStates = documents<JobState>("job")
export const cursorDecisions = history<CursorDecision>("cursor")

/** A remembered job has no config entry of its own, so it takes the project's present alert settings. */
export function rememberedJob(plan: Plan, job: JobPlan): JobPlan {
  return {
    ...job,
    notify: plan.notify,
    remindEvery: plan.remindEvery,
    alertAfterFailures: plan.alertAfterFailures,
  }
}

/** The plan, with the jobs that only the store knows of. The same object when there are none. */
export function withRememberedJobs(plan: Plan, states: ReadonlyMap<string, JobState>): Plan {
  const extra = [...states].flatMap(([name, { remembered }]) =>
    remembered && !own(plan.jobs, name) ? [[name, rememberedJob(plan, remembered.job)] as const] : [],
  )
  return extra.length ? { ...plan, jobs: { ...plan.jobs, ...Object.fromEntries(extra) } } : plan
}
