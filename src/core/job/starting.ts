import { amended } from "../amended.ts"
import type { JobPlan } from "../plan/job.ts"
import type { Instant } from "../time.ts"
import { blockedBy, decideCursor, isMismatch, mismatchReason } from "./cursor.ts"
import type { Applied, Claim, Started } from "./event.ts"
import { gate } from "./gate.ts"
import { withLast } from "./last-run.ts"
import { currentPeriod } from "./period.ts"
import type { Outcome, Run, RunStart } from "./run.ts"
import { heldRun, type JobState, type OpenRun } from "./state.ts"

const STARTS_KEPT = 8

/** Gives a run its position in the history. One from the spool goes back to where it happened. */
export function placed(state: JobState, start: RunStart, isLate = false): { state: JobState; open: OpenRun } {
  const lastPlace = state.lastPlace ?? 0
  const place = isLate ? start.startedAt : Math.max(start.startedAt, lastPlace + 1)
  return { state: { ...state, lastPlace: Math.max(place, lastPlace) }, open: { start, place } }
}

/** Counts a start towards the job's slots, and towards who starts it. */
export function withStart(state: JobState, { startedAt, trigger, user }: RunStart, isLate = false): JobState {
  const starts = [...(state.recentStarts ?? []), startedAt]
  const earlier = state.onlyByHand === undefined ? { user, runs: 0 } : state.onlyByHand
  return amended(state, {
    recentStarts: (isLate ? starts.sort((a, b) => a - b) : starts).slice(-STARTS_KEPT),
    onlyByHand:
      earlier && trigger === "hand" && earlier.user === user ? { user, runs: earlier.runs + 1 } : null,
    dueAfter: isLate ? state.dueAfter : undefined,
  })
}

export function rowOf(job: JobPlan, { start, place }: OpenRun, outcome: Outcome, reason?: string): Run {
  return { job: job.name, ...start, place, outcome, reason, counts: {} }
}

function isClaimed(state: JobState, claim: Claim | undefined): boolean {
  if (!claim) return false
  return "slot" in claim ? claim.slot <= (state.lastSlot ?? 0) : !state.dueAfter
}

function withClaim(state: JobState, claim: Claim | undefined): JobState {
  return claim && "slot" in claim ? { ...state, lastSlot: claim.slot } : state
}

/** Brings the cursor in line with the source's version: by a block, or by the reset that was decided in advance. */
export function underVersion(
  job: JobPlan,
  state: JobState,
  version: string | undefined,
  now: Instant,
): Applied {
  if (!job.cursor || version === undefined) return { state }
  if (!isMismatch(state.cursor, version)) {
    return {
      state: state.cursor?.blocked ? { ...state, cursor: { ...state.cursor, blocked: undefined } } : state,
    }
  }
  const blocked = blockedBy(state.cursor, version, now)
  if (job.cursor.onMismatch === "stop") return { state: { ...state, cursor: blocked } }
  const cursorDecision = decideCursor(blocked, { action: "reset" }, "on_mismatch")
  return { state: { ...state, cursor: cursorDecision.to, pending: undefined }, cursorDecision }
}

export function applyStarted(job: JobPlan, before: JobState, event: Started, now: Instant): Applied {
  const { run: start, holder, claim, version } = event
  if (isClaimed(before, claim)) return { state: before, refused: "repeat" }
  if (holder && heldRun(before)) return { state: before, refused: "busy" }

  const versioned = underVersion(job, withClaim(before, claim), version, now)
  const passage = event.gate && gate(job, versioned.state, event.gate, start.startedAt)
  const { state, open } = placed(withStart(versioned.state, start), start)
  const period = currentPeriod(job, state, start.startedAt)
  const row = (outcome: Outcome, reason?: string): Run => ({
    ...rowOf(job, open, outcome, reason),
    finishedAt: outcome === "running" ? undefined : start.startedAt,
    period: period && { id: period.id, state: period.state },
  })

  if (version !== undefined && state.cursor?.blocked) {
    const run = row("blocked", mismatchReason(state.cursor, version))
    return { state: withLast(state, run, now), run }
  }
  if (passage?.action === "skip") return { ...versioned, state, passage, run: row("skipped", "period-done") }
  const opened = { ...state, open: [...(state.open ?? []), { ...open, holder }] }
  return { ...versioned, state: opened, passage, run: row("running") }
}

/** An overlap leaves a row, but meets no slot. An `after` job stays due, and starts when the other run has ended. */
export function applyOverlapped(
  job: JobPlan,
  before: JobState,
  start: RunStart,
  claim?: Claim,
  isLate?: boolean,
): Applied {
  // A run that has the host's lock but is not yet on record may be starting for this very slot.
  const staysDue = claim !== undefined && ("after" in claim || !heldRun(before))
  if (staysDue || isClaimed(before, claim)) return { state: before, refused: "repeat" }
  const { state, open } = placed(withClaim(before, claim), start, isLate)
  return { state, run: { ...rowOf(job, open, "skipped", "overlap"), finishedAt: start.startedAt } }
}
