import { type Day, spellDay } from "../calendar.ts"
import type { HandoverPlan } from "../plan/handover.ts"
import { isoTime } from "../time.ts"
import { counted, figure } from "../words.ts"
import { currentState } from "./concerns.ts"
import type { HandoverState } from "./state.ts"

export interface HandoverStatus {
  readonly name: string
  readonly retiredOn: Day | null
  readonly observedAt: string | null
  /** Null until they have been compared. */
  readonly ids: number | null
  readonly faulty: number | null
  readonly sentence: string
}

export function handoverStatus(handover: HandoverPlan, stored: HandoverState | undefined): HandoverStatus {
  const { name, to, retirement } = handover
  const { comparison, observedAt } = currentState(handover, stored) ?? {}
  const standing = retirement ? `Retired on ${spellDay(retirement.retiredOn)}.` : "Under way."
  const progress = comparison
    ? `${to.dataset} answers rightly for ${figure(comparison.ids - comparison.faulty)} of ${counted(comparison.ids, "id")}.`
    : "Its ids have not been compared."
  return {
    name,
    retiredOn: retirement?.retiredOn ?? null,
    observedAt: isoTime(observedAt),
    ids: comparison?.ids ?? null,
    faulty: comparison?.faulty ?? null,
    sentence: `${standing} ${progress}`,
  }
}
