import { exitCodeOf } from "../ending.ts"
import type { JobPlan } from "../plan/job.ts"
import type { Instant } from "../time.ts"
import { NO_BASELINE, takeValue } from "../volume.ts"
import type { Applied, Finished } from "./event.ts"
import { periodAt, periodState } from "./period.ts"
import { isAllZero, type Run } from "./run.ts"
import { placed, rowOf, underVersion, withStart } from "./starting.ts"
import { type JobState, type OpenRun, versionOf, type Work } from "./state.ts"
import { countBreach, judgeWork } from "./verdict.ts"
import { judgeWake } from "./wake.ts"

const PERIODS_KEPT = 3
const MOST_BASELINES = 200

export function withoutOpen(state: JobState, runId: string): JobState {
  const open = state.open?.filter(({ start }) => start.id !== runId)
  return { ...state, open: open?.length ? open : undefined }
}

/** Makes `run` the one that the job's findings speak of. */
export function withLast(state: JobState, { id, place, outcome, reason, startedAt, counts }: Run): JobState {
  const failing = { inARow: (state.failing?.inARow ?? 0) + 1, since: state.failing?.since ?? startedAt }
  return {
    ...state,
    last: { id, place, outcome, reason, startedAt, counts },
    failing: outcome === "ok" ? undefined : failing,
  }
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

function withSyncedPeriod(job: JobPlan, state: JobState, { startedAt, evidence }: Work): JobState {
  const period = periodAt(job, startedAt)
  if (!period) return state
  const isPlaceholder = evidence.placeholder === true
  const others = (state.synced ?? []).filter((work) => work.period !== period.id)
  return {
    ...state,
    synced: [...others, { period: period.id, startedAt, isPlaceholder }].slice(-PERIODS_KEPT),
    lastFinalAt: !isPlaceholder && startedAt >= period.cutoff ? startedAt : state.lastFinalAt,
  }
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
  const foundNothing =
    !cursorMoved && (isAllZero(run.counts) || (cursor !== undefined && Object.keys(run.counts).length === 0))
  const wake = job.wake ? judgeWake(before.wake, work, cursorMoved) : undefined
  return {
    state: {
      ...withSyncedPeriod(job, before, work),
      lastOkAt: finishedAt,
      quietSince: foundNothing ? (before.quietSince ?? run.startedAt) : undefined,
      pending: undefined,
      cursor: cursor ?? before.cursor,
      wake: wake?.memory,
    },
    messages:
      job.wake && wake?.wakes
        ? [{ channel: job.wake, id: run.id, kind: "wake", body: work.stdout ?? "" }]
        : [],
  }
}

function byOutcome(job: JobPlan, state: JobState, run: Run, event: Finished, now: Instant): Applied {
  const { work, resumed } = event
  const ownPending = state.pending?.runId === (resumed ?? run.id) ? state.pending : undefined
  switch (run.outcome) {
    case "ok":
      return proven(job, withCounts(job, state, run, now), run, event)
    case "unsynced": {
      const since = state.pending?.since ?? run.startedAt
      return { state: { ...state, pending: { runId: resumed ?? run.id, work, since, reason: run.reason } } }
    }
    case "unproven":
      // Syncing again cannot mend what the far side's audit refused, so the next run works afresh.
      return {
        state: { ...withCounts(job, state, run, now), pending: ownPending ? undefined : state.pending },
      }
    case "blocked":
      return underVersion(job, state, versionOf(work), now)
    default:
      return { state }
  }
}

function hasAnswered(state: JobState, run: Run, { work: { evidence }, resumed }: Finished): boolean {
  if (resumed) return false
  const saidSo = evidence.answered || evidence.version !== undefined || evidence.cursor !== undefined
  return saidSo || (run.outcome === "ok" && !state.reportsAnswered)
}

function finishedRow(job: JobPlan, state: JobState, open: OpenRun, event: Finished): Run {
  const { work, setback, resumed, finishedAt } = event
  const verdict = judgeWork(job, state, work)
  const { outcome, reason } = verdict.outcome === "ok" && setback ? setback : verdict
  return {
    ...rowOf(job, open, outcome, reason),
    finishedAt,
    exitCode: exitCodeOf(work.ending),
    signal: work.ending.kind === "signalled" ? work.ending.signal : undefined,
    attempts: work.attempts,
    counts: work.evidence.counts,
    notes: work.evidence.notes.length ? work.evidence.notes : undefined,
    resumed,
  }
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

  const applied = byOutcome(job, row.outcome === "skipped" ? closed : withLast(closed, row), row, event, now)
  const answered = hasAnswered(closed, row, event)
  const state = answered
    ? {
        ...applied.state,
        lastAnsweredAt: finishedAt,
        reportsAnswered: closed.reportsAnswered || work.evidence.answered,
      }
    : applied.state
  const period = periodAt(job, work.startedAt)
  const run = {
    ...row,
    period: period && { id: period.id, state: periodState(job, state, period, work.startedAt) },
    cursor: job.cursor && { value: state.cursor?.value, version: state.cursor?.version },
  }
  return { ...applied, state, run, output, answered }
}
