import { accept, type DatasetState } from "../core/dataset-state.ts"
import { named } from "../core/names.ts"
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
