import { amended } from "../amended.ts"
import type { Instant } from "../time.ts"
import type { Run } from "./run.ts"
import type { JobState } from "./state.ts"

/** Makes `run` the one that the job's findings speak of. */
export function withLast(state: JobState, run: Run, now: Instant): JobState {
  const { id, place, outcome, reason, startedAt, counts, resumed } = run
  const failing = { inARow: (state.failing?.inARow ?? 0) + 1, since: state.failing?.since ?? startedAt }
  return amended(state, {
    last: { id, place, outcome, reason, startedAt, counts, resumed },
    failing: outcome === "ok" ? undefined : failing,
    mended:
      outcome === "ok" && state.failing
        ? { last: state.last, failing: state.failing, at: now }
        : state.mended,
  })
}
