import type { JobPlan } from "../plan/job.ts"
import type { Instant } from "../time.ts"
import { acceptFlagged } from "../volume.ts"
import { decideCursor } from "./cursor.ts"
import type { Applied, JobEvent } from "./event.ts"
import { applyFinished, withoutOpen } from "./finishing.ts"
import { withLast } from "./last-run.ts"
import type { Outcome } from "./run.ts"
import { applyOverlapped, applyStarted, rowOf, underVersion } from "./starting.ts"
import { currentRun, heldRun, type JobState, type OpenRun } from "./state.ts"
import { isSeen, seenSince } from "./watching.ts"

function applyLost(job: JobPlan, before: JobState, open: OpenRun, reason: string, now: Instant): Applied {
  const state: JobState = { ...withoutOpen(before, open.start.id), givenUp: open.holder && { open, at: now } }
  // Work that was saved is not lost: only its sync is left to do.
  const pending = state.pending?.runId === open.start.id ? { ...state.pending, reason } : undefined
  const run = {
    ...rowOf(job, open, pending ? "unsynced" : "lost", reason),
    counts: pending?.work.evidence.counts ?? {},
  }
  if (open !== currentRun(before)) return { state, run }
  return { state: { ...withLast(state, run, now), pending: pending ?? state.pending }, run }
}

/** Events of a run under way. They count only while that run is open. */
function applyToOpenRun(
  job: JobPlan,
  state: JobState,
  event: Extract<JobEvent, { runId: string }>,
  now: Instant,
): Applied {
  const open = state.open?.find(({ start }) => start.id === event.runId)
  if (!open) return { state, refused: "fenced" }
  const amend = (change: Partial<OpenRun>): Applied => ({
    state: { ...state, open: state.open?.map((run) => (run === open ? { ...run, ...change } : run)) },
  })
  switch (event.kind) {
    case "worked": {
      const since = state.pending?.since ?? open.start.startedAt
      return { state: { ...state, pending: { runId: event.runId, work: event.work, since } } }
    }
    case "renewed":
      return amend({ holder: open.holder && { ...open.holder, leaseUntil: event.leaseUntil } })
    case "pinged":
      return amend({ pinged: { ...open.pinged, ...event.pinged } })
    case "versioned":
      return underVersion(job, state, event.version, now)
    case "lost":
      if (event.leaseUntil !== open.holder?.leaseUntil) return { state, refused: "busy" }
      return applyLost(job, state, open, event.reason, now)
  }
}

/** `recorded` is the outcome already on record under the event's run id, if any. */
function refusalOf(event: JobEvent, recorded: Outcome | undefined): Applied["refused"] {
  if (recorded === undefined || (recorded === "running" && event.kind === "finished")) return undefined
  if (recorded !== "lost" || event.kind !== "finished") return "repeat"
  // A late ping is news. A wrapper that was given up on may have been replaced since, and must change nothing.
  return event.run.trigger === "ping" ? undefined : "fenced"
}

/** A plain job that ended while it still held its lock, but could only spool its record, was never lost. */
function reopened(job: JobPlan, { givenUp, ...state }: JobState, event: JobEvent): JobState | undefined {
  if (event.kind !== "finished" || !event.isLate || job.cursor || job.oncePer) return undefined
  if (givenUp?.open.start.id !== event.run.id || event.finishedAt > givenUp.at) return undefined
  return { ...state, open: [...(state.open ?? []), givenUp.open] }
}

/** The one function that decides what an event does to a job. */
export function apply(
  job: JobPlan,
  stored: JobState,
  event: JobEvent,
  now: Instant,
  recorded?: Outcome,
): Applied {
  const vindicated = stored.givenUp && reopened(job, stored, event)
  if (vindicated) return apply(job, vindicated, event, now, "running")
  const refused = refusalOf(event, recorded)
  if (refused) return { state: stored, refused }
  // An event from the spool carries the job as it was then, whose schedule may since have changed.
  const isNews = !isSeen(job, stored, now) && !("isLate" in event && event.isLate && stored.watched)
  const since = "run" in event ? Math.min(now, event.run.startedAt) : now
  const state = isNews ? seenSince(job, stored, since) : stored

  switch (event.kind) {
    case "started":
      return applyStarted(job, state, event, now)
    case "finished":
      return applyFinished(job, state, event, now)
    case "overlapped":
      return applyOverlapped(job, state, event.run, event.claim, event.isLate)
    case "seen":
      return { state }
    case "remembered":
      // A run without flags that was spooled knew nothing of the job, and must not wipe out its schedule.
      if (state.remembered && !event.flags) return { state: stored }
      return { state: { ...state, remembered: { job, flags: event.flags } } }
    case "upstream-ok":
      return { state: { ...state, dueAfter: state.dueAfter ?? { job: event.job, at: now } } }
    case "accepted": {
      const accepted = Object.entries(state.baselines ?? {}).map(([name, baseline]) => [
        name,
        acceptFlagged(baseline),
      ])
      return { state: { ...state, baselines: Object.fromEntries(accepted) } }
    }
    case "cursor-decided": {
      // The run under way, and any unsynced work, read from the old cursor.
      if (heldRun(state)) return { state, refused: "busy" }
      const cursorDecision = decideCursor(state.cursor, event.choice, event.by)
      return { state: { ...state, cursor: cursorDecision.to, pending: undefined }, cursorDecision }
    }
    default:
      return applyToOpenRun(job, state, event, now)
  }
}
