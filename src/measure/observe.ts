import type { DatasetState } from "../core/dataset-state.ts"
import { isForHost } from "../core/job/due.ts"
import { named } from "../core/names.ts"
import { type DatasetPlan, neighboursOf } from "../core/plan/dataset.ts"
import type { Plan } from "../core/plan/plan.ts"
import { type Duration, HOUR, type Instant, MINUTE } from "../core/time.ts"
import { hostName } from "../host/machine.ts"
import type { Project } from "../project.ts"
import { Observer } from "./observer.ts"
import { reading } from "./reading.ts"
import { record, type Sighting } from "./record.ts"
import { statesOf } from "./states.ts"

/** Enough that a source which hangs does not hold up the others, and that a server works while replies are read. */
const LOOKS_AT_ONCE = 3

/** The named datasets, and those that they are held against. */
export function withNeighbours(plan: Plan, names: readonly string[]): DatasetPlan[] {
  const planOf = (name: string): DatasetPlan => named("dataset", plan.datasets, name)
  return [...new Set([...names, ...names.flatMap((name) => neighboursOf(plan, planOf(name)))])].map(planOf)
}

/**
 * Looks at the datasets now, and at those that they mirror or refer to, and records what it finds.
 * One dataset's trouble becomes its own `unreadable`. Those of another `host` are left as that one found them.
 */
export async function observeDatasets(
  project: Project,
  names: readonly string[],
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<void> {
  const waiting = withNeighbours(project.plan, names).filter((dataset) => isForHost(dataset, hostName()))
  if (waiting.length === 0) return
  const states = await statesOf(project, waiting)
  const sightings: Sighting[] = []
  await reading(project, signal, async (within) => {
    const observer = new Observer(within, states)
    const work = async (): Promise<void> => {
      for (let dataset = waiting.shift(); dataset; dataset = waiting.shift()) {
        sightings.push({ dataset, ...(await observer.observe(dataset)) })
      }
    }
    const workers = Array.from({ length: LOOKS_AT_ONCE }, work)
    await Promise.allSettled(workers)
    await Promise.all(workers)
  })
  await record(project, sightings, states)
}

function checkEveryOf({ checkEvery, kind, via }: DatasetPlan): Duration {
  return checkEvery ?? (via || kind === "url" || kind === "command" ? HOUR : 5 * MINUTE)
}

/** The names of the datasets whose `check_every` has passed. A copy is looked at no more often than its source. */
export function datasetsDue(plan: Plan, states: ReadonlyMap<string, DatasetState>, now: Instant): string[] {
  const isDue = (dataset: DatasetPlan): boolean => {
    const observedAt = states.get(dataset.name)?.observedAt
    const every = dataset.checkEvery ?? Math.max(...withNeighbours(plan, [dataset.name]).map(checkEveryOf))
    // A look that seems to lie ahead was made before the clock was set back.
    return observedAt === undefined || observedAt > now + MINUTE || now - observedAt >= every
  }
  return Object.values(plan.datasets)
    .filter(isDue)
    .map(({ name }) => name)
}
