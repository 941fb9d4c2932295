import { amended } from "../amended.ts"
import { exitCodeOf } from "../ending.ts"
import type { JobPlan } from "../plan/job.ts"
import type { Instant } from "../time.ts"
import { NO_BASELINE, takeValue } from "../volume.ts"
import type { Applied, Finished } from "./event.ts"
import { withLast } from "./last-run.ts"
import { periodAt, periodState, withSyncedPeriod } from "./period.ts"
import { isAllZero, type Run } from "./run.ts"
import { placed, rowOf, underVersion, withStart } from "./starting.ts"
import { type JobState, type OpenRun, versionOf } from "./state.ts"
import { countBreach, judgeWork } from "./verdict.ts"
import { judgeWake } from "./wake.ts"

const MOST_BASELINES = 200

export function withoutOpen(state: JobState, runId: string): JobState {
  const open = state.open?.filter(({ start }) => start.id !== runId)
  return amended(state, { open: open?.length ? open : undefined })
}

/** Only proven work trains a baseline, but a value that broke a declared rule is flagged, so that it can be accepted. */
function withCounts(job: JobPlan, state: JobState, run: Run, now: Instant): JobState {
  const baselines = new Map(Object.entries(state.baselines ?? {}))
  for (const [name, value] of Object.entries(run.counts)) {
    const breach = countBreach(job, state, name, value)
    if (run.outcome !== "ok" && !breach?.declared) continue
    const baseline = takeValue(baselines.get(name) ?? NO_BASELINE, value, breach, now)
    // Put last, so that it is the names which have stopped coming that fall off.
    baselines.delete(name)
    baselines.set(name, baseline)
  }
  return baselines.size
    ? { ...state, baselines: Object.fromEntries([...baselines].slice(-MOST_BASELINES)) }
    : state
}

/** The only place where a period advances, a cursor moves forward or a wake is sent. */
function proven(job: JobPlan, before: JobState, run: Run, { work, finishedAt }: Finished): Applied {
  const { value, version } = before.cursor ?? {}
  const cursor = job.cursor && {
    ...before.cursor,
    value: work.evidence.cursor ?? value,
    version: versionOf(work) ?? version,
  }
  const cursorMoved = cursor !== undefined && cursor.value !== value
  const wake = job.wake ? judgeWake(before.wake, work, cursorMoved) : undefined
  // With no counts to go by, only a cursor or a wake can show that there was nothing.
  const looksIdle = Object.keys(run.counts).length > 0 ? isAllZero(run.counts) : Boolean(cursor ?? wake)
  const foundNothing = looksIdle && !cursorMoved && !wake?.wakes
  return {
    state: amended(withSyncedPeriod(job, before, work), {
      lastOkAt: finishedAt,
      quietSince: foundNothing ? (before.quietSince ?? run.startedAt) : undefined,
      pending: undefined,
      cursor: cursor ?? before.cursor,
      wake: wake?.memory,
    }),
    messages:
      job.wake && wake?.wakes
        ? [{ channel: job.wake, id: run.id, kind: "wake", body: work.stdout ?? "" }]
        : [],
  }
}

function byOutcome(job: JobPlan, state: JobState, run: Run, event: Finished, now: Instant): Applied {
  const { work, resumed } = event
  switch (run.outcome) {
    case "ok":
      return proven(job, withCounts(job, state, run, now), run, event)
    case "unsynced": {
      const since = state.pending?.since ?? run.startedAt
      return { state: { ...state, pending: { runId: resumed ?? run.id, work, since, reason: run.reason } } }
    }
    case "unproven": {
      // Syncing again cannot mend what an audit refused, so either way the next run works afresh.
      const isOwn = state.pending?.runId === run.id || resumed !== undefined
      const pending = state.pending && !isOwn ? { ...state.pending, isOverwritten: true } : undefined
      return { state: { ...withCounts(job, state, run, now), pending } }
    }
    default:
      return { state }
  }
}

/** When the source answered, if this run calls for a new stamp. */
function answeredAt(state: JobState, run: Run, { work, resumed, finishedAt }: Finished): Instant | undefined {
  const { answered, version, cursor } = work.evidence
  const saidSo = answered || version !== undefined || cursor !== undefined
  if (!saidSo) return run.outcome === "ok" && !state.reportsAnswered ? finishedAt : undefined
  if (!resumed) return finishedAt
  // A sync alone asks the source nothing, but it commits the cursor that the stamp must hold.
  return run.outcome === "ok" ? Math.max(state.lastAnsweredAt ?? 0, work.startedAt) : undefined
}

function finishedRow(job: JobPlan, state: JobState, open: OpenRun, event: Finished): Run {
  const { work, setback, resumed, finishedAt } = event
  const verdict = judgeWork(job, state, work)
  const { outcome, reason } = verdict.outcome === "ok" && setback ? setback : verdict
  return amended(rowOf(job, open, outcome, reason), {
    finishedAt,
    exitCode: exitCodeOf(work.ending),
    signal: work.ending.kind === "signalled" ? work.ending.signal : undefined,
    attempts: work.attempts,
    counts: work.evidence.counts,
    notes: work.evidence.notes.length ? work.evidence.notes : undefined,
    resumed,
  })
}

export function applyFinished(job: JobPlan, before: JobState, event: Finished, now: Instant): Applied {
  const { run: start, work, output, isLate, finishedAt } = event
  const known = before.open?.find((run) => run.start.id === start.id)
  const { state: closed, open } = known
    ? { state: withoutOpen(before, start.id), open: known }
    : placed(withStart(before, start, isLate), start, isLate)
  const row = finishedRow(job, closed, open, event)
  if (isLate && row.place < (closed.last?.place ?? 0)) {
    const lastOkAt = row.outcome === "ok" ? Math.max(closed.lastOkAt ?? 0, finishedAt) : closed.lastOkAt
    return { state: { ...closed, lastOkAt }, run: row, output }
  }

  // Saved work names the version of its own time, and says nothing of the source's present one.
  const versioned = underVersion(job, closed, event.resumed ? undefined : versionOf(work), now)
  const counted = row.outcome === "skipped" ? versioned.state : withLast(versioned.state, row, now)
  const applied = amended(versioned, byOutcome(job, counted, row, event, now))
  const lastAnsweredAt = answeredAt(closed, row, event)
  const answered = lastAnsweredAt !== undefined
  const state = answered
    ? amended(applied.state, {
        lastAnsweredAt,
        reportsAnswered: closed.reportsAnswered || work.evidence.answered,
      })
    : applied.state
  const period = periodAt(job, work.startedAt)
  const run = amended(row, {
    period: period && { id: period.id, state: periodState(job, state, period, work.startedAt) },
    cursor: job.cursor && { value: state.cursor?.value, version: state.cursor?.version },
  })
  return amended(applied, { state, run, output, answered })
}
