import type { HandoverPlan, Retirement } from "../plan/handover.ts"
import type { JobPlan } from "../plan/job.ts"
import type { Plan } from "../plan/plan.ts"

/** Whether a job or a dataset belongs to a retired system. */
export function isRetired(plan: Plan, kind: string, name: string): boolean {
  if (kind !== "job" && kind !== "dataset") return false
  return Object.values(plan.handovers).some(({ retirement }) => retirement?.[`${kind}s`].includes(name))
}

function unscheduled(job: JobPlan): JobPlan {
  return { ...job, schedule: [], expected: [], after: [], retryEvery: undefined }
}

/** The plan in which nothing starts or expects the jobs of a retired system. The same object when none is new. */
export function withRetirements(
  plan: Plan,
  retirementOf: (handover: string) => Retirement | undefined,
): Plan {
  const retired = Object.values(plan.handovers).flatMap((handover): [string, HandoverPlan][] => {
    const retirement = handover.retirement ? undefined : retirementOf(handover.name)
    return retirement ? [[handover.name, { ...handover, retirement }]] : []
  })
  if (retired.length === 0) return plan
  const marked = { ...plan, handovers: { ...plan.handovers, ...Object.fromEntries(retired) } }
  const jobs = Object.values(plan.jobs).map((job) => [
    job.name,
    isRetired(marked, "job", job.name) ? unscheduled(job) : job,
  ])
  return { ...marked, jobs: Object.fromEntries(jobs) }
}
