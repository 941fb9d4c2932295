import type { Ending } from "../core/ending.ts"
import type { Cursor } from "../core/job/cursor.ts"
import type { ReportLine } from "../core/job/evidence.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { HostLock } from "../host/lock.ts"
import type { SignalRelay } from "../host/signals.ts"
import type { Project } from "../project.ts"
import type { Listener } from "./transcript.ts"

/** What a run's work or sync is handed. */
export interface StepContext {
  readonly project: Project
  /** `project.store` is a stand-in that knows nothing of earlier runs. */
  readonly isStoreAway: boolean
  readonly job: JobPlan
  readonly runId: string
  readonly period?: { readonly id: string; readonly isFinal: boolean }
  readonly cursor: Cursor
  /** Missing only when this host has nowhere to keep one. */
  readonly lock?: HostLock
  /** Present when the run wraps this process's own stdin, stdout, stderr and signals. */
  readonly relay?: SignalRelay
  /** Aborts when the run must stop: at shutdown, or when it has lost its hold on the job. */
  readonly signal: AbortSignal
  readonly report: (line: ReportLine) => void
  readonly listen: Listener
  /** Throws unless this run still holds the job. Call it just before anything that cannot be taken back. */
  confirmHold(): Promise<void>
  /** Reports the source's version. Resolves to the cursor to read from, or to undefined if the run is blocked. */
  openCursor(version: string): Promise<Cursor | undefined>
}

/** A shell command, a function or a copy. It keeps to `job.timeout`, and never rejects. */
export type Step = (context: StepContext) => Promise<Ending>

export interface Steps {
  readonly work: Step
  readonly sync?: Step
  /** Succeeds when nothing needs syncing. */
  readonly syncedIf?: Step
}
