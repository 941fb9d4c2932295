// What a function sees of its run, and what its caller learns of it.
import type { RunView } from "../watch/views.ts"

export interface RunInfo {
  readonly id: string
  /** For a job with `once_per`. Work that is not final began before `final_after`, and will be done again. */
  readonly period: { readonly id: string; readonly isFinal: boolean } | undefined
  /** Aborts at the job's `timeout`, or when the run is cancelled. Nothing that is reported afterwards is committed. */
  readonly signal: AbortSignal
  /** Adds a line to the run's output: what `stopgap log` shows, `from_log` reads and `wake` sends. */
  print(line: string): void
}

export interface RunCursor {
  /** The exact text that the last ok run committed. Undefined at first, and after a reset. */
  readonly value: string | undefined
  readonly version: string | undefined
  /** Says that everything up to `value` is handled. The stored cursor moves only if the run ends ok. */
  advance(value: string | number | bigint): void
}

export interface Run extends RunInfo {
  /** The cursor to read from. If `version` is not the one that it was stored under, this throws and the run is blocked. */
  cursor(source?: { readonly version?: string | number }): Promise<RunCursor>
  /** The source answered, even if it had nothing new. */
  answered(): void
  count(name: string, value: number): void
  /** There was nothing real to report, so a later run in the period may replace this one. */
  placeholder(): void
  /** Makes the run a skip. Return after calling it. */
  skip(reason: string): void
  note(text: string): void
}

/** It fails by throwing. */
export type WorkFunction = (run: Run) => unknown

/** When only the sync is retried, the work is not called first: these must find what they need on disk. */
export interface SyncFunctions {
  /** The durable step. It fails by throwing. */
  readonly sync?: (run: RunInfo) => unknown
  /** Whether nothing needs syncing. */
  readonly synced_if?: (run: RunInfo) => boolean | Promise<boolean>
}

export interface RunOptions extends SyncFunctions {
  /** Work even if the period is done, or only a sync is left to do. */
  readonly force?: boolean
  /** Cancels the run. */
  readonly signal?: AbortSignal
}

/** The run's record, as `stopgap runs --json` gives it. `error` is what a function threw, if one did. */
export type RunResult = Omit<RunView, "outcome" | "reason"> &
  (
    | { readonly outcome: "ok"; readonly reason: null }
    | { readonly outcome: "skipped"; readonly reason: string }
    | { readonly outcome: "failed"; readonly reason: string; readonly error?: unknown }
    | { readonly outcome: "unproven"; readonly reason: string }
    | { readonly outcome: "unsynced"; readonly reason: string; readonly error?: unknown }
    | { readonly outcome: "blocked"; readonly reason: string }
    | { readonly outcome: "lost"; readonly reason: string }
  )
