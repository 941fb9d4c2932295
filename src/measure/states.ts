import { accept, type DatasetState } from "../core/dataset-state.ts"
import { named } from "../core/names.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { DatedShelves, Shelves } from "../core/shelves.ts"
import type { Instant } from "../core/time.ts"
import type { Project } from "../project.ts"
import { type Documents, documents } from "../store/documents.ts"
import { type History, history } from "../store/history.ts"

export const datasetStates: Documents<DatasetState> = documents("dataset")

export interface RowsEntry {
  readonly rows: number
  /** The producer's run that left them. */
  readonly runId?: string
  readonly flagged?: "swollen" | "shrunk"
}

/** One entry for each producer run or change of contents. */
export const rowsHistory: History<RowsEntry> = history("dataset")

/** What one look hands to the next. It is large, so it is kept apart from the state that every page reads. */
export interface Memory {
  readonly source?: SourceMemory
  /** Since when each of the first differences has been as it is, by a hash of it. */
  readonly marks?: Readonly<Record<string, Instant>>
  /** Its own keys before the producer's run, for `min_added`. */
  readonly keys?: Shelves
}

/** A mirror's source, as it was last seen. */
export interface SourceMemory extends DatedShelves {
  /** The dataset and the key that it was shelved by. */
  readonly of: string
  readonly fingerprint?: string
}

export const datasetMemories: Documents<Memory> = documents("dataset-memory")

/** Takes a dataset's flagged size and changed columns as right. Resolves to sentences that say what was accepted. */
export function acceptDataset({ plan, store }: Project, name: string): Promise<string[]> {
  const dataset = named("dataset", plan.datasets, name)
  return store.transaction(async (tx) => {
    const before = (await datasetStates.lock(tx, [name])).get(name)
    if (!before) return []
    const { state, sentences } = accept(dataset, before)
    await datasetStates.put(tx, [[name, state]])
    return sentences
  })
}

/** Moves what is known under a dataset's `was` to its name. With nothing to move it writes nothing. */
export async function adoptEarlierDatasetNames({ plan, store }: Project): Promise<void> {
  const renames = Object.values(plan.datasets).flatMap(({ name, was }) => was.map((old) => ({ old, name })))
  const oldNames = renames.map(({ old }) => old)
  if (renames.length === 0 || (await datasetStates.some(store, oldNames)).size === 0) return
  await store.transaction(async (tx) => {
    const states = await datasetStates.lock(tx, [...oldNames, ...renames.map(({ name }) => name)])
    const memories = await datasetMemories.some(tx, oldNames)
    for (const { old, name } of renames) {
      const [state, memory] = [states.get(old), memories.get(old)]
      if (!state) continue
      // It wins over what the new name has gathered, which is at most the few looks before `was` was added.
      await datasetStates.put(tx, [[name, state]])
      if (memory) await datasetMemories.put(tx, [[name, memory]])
      await rowsHistory.rename(tx, old, name)
    }
    await datasetStates.remove(tx, oldNames)
    await datasetMemories.remove(tx, oldNames)
  })
}

/** The states of these datasets, also where they were gathered under an earlier name. */
export async function statesOf(
  project: Project,
  datasets: readonly DatasetPlan[],
): Promise<Map<string, DatasetState>> {
  await adoptEarlierDatasetNames(project)
  return datasetStates.some(
    project.store,
    datasets.map(({ name }) => name),
  )
}

export function pruneDatasetHistory({ plan, store, clock }: Project): Promise<void> {
  return rowsHistory.prune(store, clock() - plan.retention)
}
