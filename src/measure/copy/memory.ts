import { type Impact, spellImpact } from "../../core/copy.ts"
import { shortHash } from "../../core/hash.ts"
import { named } from "../../core/names.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { takeValue } from "../../core/volume.ts"
import type { Project } from "../../project.ts"
import { type Documents, documents } from "../../store/documents.ts"
import { datasetStates } from "../states.ts"

/** What the copies into one table or file hand on to the next. */
export interface CopyMemory {
  /** The last refusal, if it can be accepted and nothing has been published since. */
  readonly refused?: Impact
  readonly accepted?: Impact
  /** A copy made the table, and so may add columns to it. */
  readonly isOwn?: boolean
  /** Those that a source without a schema has had. One that no record has any more is emptied, not left behind. */
  readonly columns?: readonly string[]
}

const memories: Documents<CopyMemory> = documents("copy")

/** By place and not by name, so that it outlasts a rename and does not follow the name to another table. */
function placeOf({ kind, location, table }: DatasetPlan): string {
  return shortHash(JSON.stringify([kind, location, table]))
}

export async function recall({ store }: Project, target: DatasetPlan): Promise<CopyMemory> {
  return (await memories.get(store, placeOf(target))) ?? {}
}

/** Resolves to the memory as it was. */
export function amend(
  { store }: Project,
  target: DatasetPlan,
  change: (memory: CopyMemory) => CopyMemory,
): Promise<CopyMemory> {
  const place = placeOf(target)
  return store.transaction(async (tx) => {
    const before = (await memories.lock(tx, [place])).get(place) ?? {}
    await memories.put(tx, [[place, { ...before, ...change(before) }]])
    return before
  })
}

/** An acceptance is used up, and the size that it let through becomes the target's normal one. */
export async function notePublished(
  project: Project,
  target: DatasetPlan,
  memory: CopyMemory,
  rows: number,
): Promise<void> {
  if (memory.accepted && rows > 0) {
    await project.store.transaction(async (tx) => {
      const state = (await datasetStates.lock(tx, [target.name])).get(target.name)
      const baseline = state && takeValue(state.baseline, rows, undefined, project.clock())
      if (baseline) await datasetStates.put(tx, [[target.name, { ...state, baseline }]])
    })
  }
  if (memory.refused || memory.accepted)
    await amend(project, target, () => ({ refused: undefined, accepted: undefined }))
}

/** Lets the next run of a refused copy through. `name` is its job, its target or its source. Resolves to sentences. */
export async function acceptCopies(project: Project, name: string): Promise<string[]> {
  const sentences: string[] = []
  for (const { name: job, copy } of Object.values(project.plan.jobs)) {
    if (!copy || ![job, copy.to, copy.from].includes(name)) continue
    const target = named("dataset", project.plan.datasets, copy.to)
    // To say that a source is right is not to say that other tables may lose rows.
    const isMeant = ({ dependents }: Impact): boolean =>
      name === job || name === copy.to || dependents.length === 0
    const { refused } = await amend(project, target, ({ refused }) =>
      refused && isMeant(refused) ? { refused: undefined, accepted: refused } : {},
    )
    if (refused && isMeant(refused))
      sentences.push(`Accepted ${spellImpact(refused, target.name)}. To publish: stopgap run ${job}`)
  }
  return sentences
}
