import { advance, type DatasetState, NEVER_OBSERVED, type ProducerRun } from "../core/dataset-state.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { Project } from "../project.ts"
import type { Entry } from "../store/history.ts"
import type { Transaction } from "../store/port.ts"
import type { Observed } from "./observer.ts"

import { datasetMemories, datasetStates, type Memory, type RowsEntry, rowsHistory } from "./states.ts"

export interface Sighting extends Observed {
  readonly dataset: DatasetPlan
  /** The producer's run that it audits. */
  readonly run?: ProducerRun
}

/** The caller holds the datasets' locks. */
export async function remember(tx: Transaction, parts: ReadonlyMap<string, Memory>): Promise<void> {
  if (parts.size === 0) return
  const memories = await datasetMemories.some(tx, [...parts.keys()])
  await datasetMemories.put(
    tx,
    Array.from(parts, ([name, part]) => [name, { ...memories.get(name), ...part }] as const),
  )
}

function entryFor(name: string, before: DatasetState, after: DatasetState): Entry<RowsEntry>[] {
  const { rows, lastRun, look, observedAt, baseline } = after
  const isRun = lastRun?.id !== before.lastRun?.id
  if (rows === null || (!isRun && look?.digest === before.look?.digest)) return []
  const body = { rows, runId: isRun ? lastRun?.id : undefined, flagged: baseline.flagged?.code }
  return [{ subject: name, at: observedAt, body }]
}

/** Writes all that was seen in one transaction. `begunWith` are the states as they were when the looking began. */
export function record(
  project: Project,
  sightings: readonly Sighting[],
  begunWith: ReadonlyMap<string, DatasetState>,
): Promise<Map<string, DatasetState>> {
  return project.store.transaction(async (tx) => {
    const stored = await datasetStates.lock(
      tx,
      sightings.map(({ dataset }) => dataset.name),
    )
    const states = new Map<string, DatasetState>()
    const memories = new Map<string, Memory>()
    const entries: Entry<RowsEntry>[] = []
    for (const { dataset, observation, memory, run } of sightings) {
      const { name } = dataset
      const before = stored.get(name) ?? NEVER_OBSERVED
      const isOvertaken =
        before.observedAt !== (begunWith.get(name)?.observedAt ?? 0) && before.observedAt > observation.at
      if (isOvertaken && !run) continue

      const after = advance(dataset, before, observation, run)
      states.set(name, after)
      entries.push(...entryFor(name, before, after))
      if (memory) memories.set(name, memory)
    }
    await datasetStates.put(tx, states)
    await remember(tx, memories)
    await rowsHistory.append(tx, entries)
    return states
  })
}
