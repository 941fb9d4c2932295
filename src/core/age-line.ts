// A dataset's age for other people's screens. The same code runs on the server and in their browsers.
import { type AgeFacts, type AgeState, ageOf } from "./age.ts"
import type { Day, Zone } from "./calendar.ts"
import type { DatasetState } from "./dataset-state.ts"
import type { DatasetPlan } from "./plan/dataset.ts"
import { type Duration, type Instant, spellDuration } from "./time.ts"

/** All that the line needs, and nothing of the data itself: no value, column or path. */
export interface AgeBasis extends Pick<AgeFacts, "from" | "oldest" | "newest"> {
  readonly rows: number
  readonly timezone: Zone
  readonly maxAge?: Duration
}

export interface AgeLine {
  readonly state: AgeState | "unknown"
  readonly oldest: Day | null
  readonly newest: Day | null
  readonly days: number | null
  readonly sentence: string
  /** Set when the data is older than its `max_age`. */
  readonly warning: string | null
}

/** Undefined unless the latest look at the dataset succeeded. */
export function ageBasisOf(
  { timezone, maxAge }: DatasetPlan,
  state: Pick<DatasetState, "rows" | "age"> | undefined,
): AgeBasis | undefined {
  if (!state?.age || state.rows === null) return undefined
  const { from, oldest, newest } = state.age
  return { rows: state.rows, from, oldest, newest, timezone, maxAge }
}

export function ageLine(basis: AgeBasis | null | undefined, now: Instant): AgeLine {
  if (!basis)
    return {
      state: "unknown",
      oldest: null,
      newest: null,
      days: null,
      sentence: "Age unknown.",
      warning: null,
    }
  const age = ageOf(basis, { rows: basis.rows, age: basis }, now)
  const { state, oldest = null, newest = null, days = null } = age
  return {
    state,
    oldest,
    newest,
    days,
    sentence: state === "undated" ? "No row has a usable date." : age.sentence,
    warning: state === "stale" ? `That is over its limit of ${spellDuration(basis.maxAge ?? 0)}.` : null,
  }
}
