import { currentState } from "../core/handover/concerns.ts"
import { isRetired } from "../core/handover/retired.ts"
import { isForHost } from "../core/job/due.ts"
import { own } from "../core/names.ts"
import { datasetsOf, type HandoverPlan } from "../core/plan/handover.ts"
import { HOUR, MINUTE } from "../core/time.ts"
import { hostName } from "../host/machine.ts"
import { datasetStates } from "../measure/states.ts"
import type { Project } from "../project.ts"
import { handoverStates } from "./states.ts"

/** A handover is due when all its datasets have been looked at since it was, so it follows their `check_every`. */
export async function handoversDue({ plan, store, clock }: Project): Promise<string[]> {
  const handovers = Object.values(plan.handovers)
  if (handovers.length === 0) return []
  const states = await handoverStates.all(store)
  const looks = await datasetStates.some(store, [...new Set(handovers.flatMap(datasetsOf))])
  const now = clock()
  const isDue = (handover: HandoverPlan): boolean => {
    const watched = datasetsOf(handover).filter((name) => !isRetired(plan, "dataset", name))
    const datasets = watched.flatMap((name) => own(plan.datasets, name) ?? [])
    if (!datasets.every((dataset) => isForHost(dataset, hostName()))) return false
    const lastAt = currentState(handover, states.get(handover.name))?.observedAt
    if (lastAt === undefined || lastAt > now + MINUTE) return true
    if (datasets.length === 0) return now - lastAt >= HOUR
    return datasets.every(({ name }) => {
      const lookedAt = looks.get(name)?.observedAt ?? 0
      return lookedAt > lastAt && lookedAt <= now
    })
  }
  return handovers.filter(isDue).map(({ name }) => name)
}

/** The sweep's step. It follows the look at the datasets. */
export async function observeDueHandovers(project: Project, signal?: AbortSignal): Promise<void> {
  const names = await handoversDue(project)
  if (names.length > 0) await (await import("./look.ts")).observeHandovers(project, names, signal)
}
