// The JSON that `--json`, the API and the library all give. Times are ISO 8601, and what is missing is null.
import type { Finding, FindingCode, SubjectKind } from "../core/finding.ts"
import type { Cursor } from "../core/job/cursor.ts"
import type { PeriodState } from "../core/job/period.ts"
import type { Counts, Outcome, Run, Trigger } from "../core/job/run.ts"
import { isoTime } from "../core/time.ts"

export interface FindingView {
  readonly code: FindingCode
  readonly subjectKind: SubjectKind
  readonly subject: string
  readonly sentence: string
  readonly next: string
}

/** The same bytes for the same state. */
export function findingView({ code, subjectKind, subject, sentence, next }: Finding): FindingView {
  return { code, subjectKind, subject, sentence, next }
}

export interface CursorView {
  readonly value: string | null
  readonly version: string | null
}

export function cursorView(cursor: Cursor | undefined): CursorView {
  return { value: cursor?.value ?? null, version: cursor?.version ?? null }
}

export interface RunView {
  readonly id: string
  readonly job: string
  readonly outcome: Outcome
  readonly reason: string | null
  /** The child's own. */
  readonly exitCode: number | null
  readonly signal: string | null
  readonly startedAt: string
  readonly finishedAt: string | null
  readonly durationMs: number | null
  readonly attempts: number
  readonly counts: Counts
  readonly notes: readonly string[]
  readonly trigger: Trigger
  readonly user: string | null
  readonly host: string | null
  readonly zone: string | null
  /** The run whose work this one only synced. */
  readonly resumed: string | null
  readonly period: { readonly id: string; readonly state: PeriodState } | null
  readonly cursor: CursorView | null
}

export function runView(run: Run): RunView {
  return {
    id: run.id,
    job: run.job,
    outcome: run.outcome,
    reason: run.reason ?? null,
    exitCode: run.exitCode ?? null,
    signal: run.signal ?? null,
    startedAt: isoTime(run.startedAt),
    finishedAt: isoTime(run.finishedAt),
    durationMs: run.finishedAt === undefined ? null : Math.max(0, run.finishedAt - run.startedAt),
    attempts: run.attempts ?? 1,
    counts: run.counts,
    notes: run.notes ?? [],
    trigger: run.trigger,
    user: run.user ?? null,
    host: run.host ?? null,
    zone: run.zone ?? null,
    resumed: run.resumed ?? null,
    period: run.period ?? null,
    cursor: run.cursor ? cursorView(run.cursor) : null,
  }
}
