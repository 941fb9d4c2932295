import { dayOf } from "../core/calendar.ts"
import { currentState, FACT_WORDS } from "../core/handover/concerns.ts"
import {
  type HandoverState,
  openAbsences,
  openLosses,
  openReopenings,
  openRewrites,
  type Sighting,
} from "../core/handover/state.ts"
import type { HandoverPlan } from "../core/plan/handover.ts"
import { counted, listed } from "../core/words.ts"
import type { Project } from "../project.ts"
import { documents } from "../store/documents.ts"

export const handoverStates = documents<HandoverState>("handover")

/** `change` sees the latest state, under its lock. */
function update(
  { store }: Project,
  name: string,
  change: (state?: HandoverState) => HandoverState | undefined,
): Promise<HandoverState | undefined> {
  return store.transaction(async (tx) => {
    const after = change((await handoverStates.lock(tx, [name])).get(name))
    if (after) await handoverStates.put(tx, [[name, after]])
    return after
  })
}

/**
 * A look that failed keeps the last comparison, so that no fault seems mended.
 * An accepted id that has been closed again is watched again: it is not among `stillReopened`.
 * So is one that has come back.
 */
export async function recordSighting(
  project: Project,
  name: string,
  sighting: Sighting,
  stillReopened?: readonly string[],
): Promise<HandoverState> {
  const merged = (before?: HandoverState): HandoverState => {
    const kept = before?.isRetired === sighting.isRetired ? before.comparison : undefined
    const comparison = sighting.comparison ?? kept
    const dropped = Math.min(before?.accepted.dropped ?? 0, comparison?.faults.missing?.count ?? 0)
    const accepted = { ...before?.accepted, dropped, ...(stillReopened && { reopened: stillReopened }) }
    return { ...sighting, comparison, accepted }
  }
  return (await update(project, name, merged)) ?? merged()
}

/** Records what a person has decided to live with, as the last look found it. Resolves to a sentence for each. */
export async function acceptHandover(
  project: Project,
  handover: HandoverPlan,
  by: string,
): Promise<string[]> {
  const { name, to, retirement } = handover
  const on = dayOf(project.clock(), project.plan.timezone)
  let sentences: string[] = []
  await update(project, name, (stored) => {
    const state = currentState(handover, stored)
    if (!state) return undefined
    const { accepted, rewritten } = state
    const losses = openLosses(state)
    const reopened = (retirement && openReopenings(state)?.ids.map(({ id }) => id)) ?? []
    const dropped = retirement && openAbsences(state)?.count
    const files = openRewrites(state)
    sentences = [
      ...losses.map(
        (fact) =>
          `Accepted that ${to.dataset} does not hold the ${FACT_WORDS[fact].noun}. The archive of ${name} will.`,
      ),
      ...(reopened.length ? [`Accepted the reopening of ${listed(reopened, 10)}.`] : []),
      ...(dropped ? [`Accepted that only the archive answers for ${counted(dropped, "id")}.`] : []),
      ...(files.length ? [`Accepted ${listed(files, 10)} as now written.`] : []),
    ]
    return {
      ...state,
      accepted: {
        losses: [...(accepted.losses ?? []), ...losses.map((fact) => ({ fact, on, by }))],
        reopened: [...(accepted.reopened ?? []), ...reopened],
        dropped: dropped ?? accepted.dropped,
        rewritten,
      },
    }
  })
  return sentences
}
