import { auditFailures } from "../core/dataset-findings.ts"
import { NEVER_OBSERVED } from "../core/dataset-state.ts"
import { ALWAYS } from "../core/mirror.ts"
import { named } from "../core/names.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { rowsAdded, rowsOn, type Shelves } from "../core/shelves.ts"
import type { Instant } from "../core/time.ts"
import { withDatasets } from "../datasets/open.ts"
import type { Project } from "../project.ts"
import { withNeighbours } from "./observe.ts"
import { Observer, problemOf } from "./observer.ts"
import { type Reading, reading, step, timeoutOf } from "./reading.ts"
import { record, remember, type Sighting } from "./record.ts"
import {
  adoptEarlierDatasetNames,
  datasetMemories,
  datasetStates,
  type Memory,
  type SourceMemory,
  statesOf,
} from "./states.ts"

export interface AuditedRun {
  readonly id: string
  readonly startedAt: Instant
}

/** Trouble is left for the dataset's own look to name. */
function ignoringTrouble(error: unknown): undefined {
  problemOf(error)
  return undefined
}

/** Its keys, or its whole rows where it has none, if `min_added` needs them. */
async function keysOf(within: Reading, plan: DatasetPlan, rows?: number): Promise<Shelves | undefined> {
  if (!plan.rows.minAdded) return undefined
  return step(within, timeoutOf(plan, rows), (context) =>
    withDatasets([plan], context, ([dataset]) => {
      const all = dataset.columns.filter(({ isIncidental }) => !isIncidental).map(({ name }) => name)
      const key = plan.key.length ? plan.key : all
      return dataset.shelves(key, key)
    }),
  ).catch(ignoringTrouble)
}

async function sourceAt(
  within: Reading,
  copy: DatasetPlan,
  memory: Memory,
  at: Instant,
): Promise<SourceMemory | undefined> {
  if (!copy.mirrors) return undefined
  const { rememberSource } = await import("./mirror.ts")
  const plan = named("dataset", within.plan.datasets, copy.mirrors)
  return step(within, timeoutOf(plan, rowsOn(memory.source?.shelves ?? {})), (context) =>
    withDatasets([plan], context, ([source]) =>
      rememberSource(source, copy, memory.source, context, { now: () => at }),
    ),
  ).catch(ignoringTrouble)
}

/**
 * Notes, just before a producer works, what its audit will be held against. Without that, a row which the job
 * dropped could not be told from one that reached the source during the run.
 */
export async function prepareAudit(
  project: Project,
  names: readonly string[],
  run: AuditedRun,
): Promise<void> {
  const datasets = names
    .map((name) => named("dataset", project.plan.datasets, name))
    .filter(({ mirrors, rows }) => mirrors || rows.minAdded)
  if (datasets.length === 0) return
  await adoptEarlierDatasetNames(project)
  const memories = await datasetMemories.some(project.store, names)
  const noted = new Map<string, Memory>()
  await reading(project, undefined, async (within) => {
    for (const dataset of datasets) {
      const memory = memories.get(dataset.name) ?? {}
      noted.set(dataset.name, {
        source: (await sourceAt(within, dataset, memory, run.startedAt)) ?? memory.source,
        keys: (await keysOf(within, dataset, rowsOn(memory.keys ?? {}))) ?? memory.keys,
      })
    }
  })
  await project.store.transaction(async (tx) => {
    await datasetStates.lock(tx, [...noted.keys()])
    await remember(tx, noted)
  })
}

/**
 * Looks at what a run produced, and records it as that run's. Resolves to the reasons why the audit fails,
 * as lower-case clauses; none means proven.
 */
export async function auditProduced(
  project: Project,
  names: readonly string[],
  run: AuditedRun,
): Promise<string[]> {
  if (names.length === 0) return []
  const datasets = withNeighbours(project.plan, names)
  const states = await statesOf(project, datasets)
  const sightings: Sighting[] = []
  await reading(project, undefined, async (within) => {
    // A difference that cannot be dated counts against the run: it is for the run to prove its work.
    const observer = new Observer(within, states, ALWAYS)
    for (const dataset of datasets.filter(({ name }) => names.includes(name))) {
      const { observation, memory } = await observer.observe(dataset)
      const { lastRun } = states.get(dataset.name) ?? NEVER_OBSERVED
      const keys = observation.look && (await keysOf(within, dataset, observation.look.rows))
      const keysBefore = keys && (await datasetMemories.get(project.store, dataset.name))?.keys
      // A run that is audited again, after a retry, keeps what it added the first time.
      const addedBefore = (lastRun?.id === run.id && lastRun.added) || 0
      const added = keys && addedBefore + rowsAdded(keysBefore ?? {}, keys)
      sightings.push({
        dataset,
        observation,
        memory: keys ? { ...memory, keys } : memory,
        run: { id: run.id, startedAt: run.startedAt, added },
      })
    }
  })
  const after = await record(project, sightings, states)
  return sightings.flatMap(({ dataset }) =>
    auditFailures(dataset, after.get(dataset.name) ?? NEVER_OBSERVED, run.startedAt),
  )
}
