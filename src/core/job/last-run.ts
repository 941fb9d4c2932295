import type { Run } from "./run.ts"
import type { JobState } from "./state.ts"

/** Makes `run` the one that the job's findings speak of. */
export function withLast(state: JobState, { id, place, outcome, reason, startedAt, counts }: Run): JobState {
  const failing = { inARow: (state.failing?.inARow ?? 0) + 1, since: state.failing?.since ?? startedAt }
  return {
    ...state,
    last: { id, place, outcome, reason, startedAt, counts },
    failing: outcome === "ok" ? undefined : failing,
  }
}
