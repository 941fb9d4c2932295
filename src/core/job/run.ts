import type { Zone } from "../calendar.ts"
import type { Instant } from "../time.ts"
import { figure } from "../words.ts"
import type { Cursor } from "./cursor.ts"
import type { PeriodState } from "./period.ts"

export type Outcome = "ok" | "skipped" | "failed" | "unproven" | "unsynced" | "blocked" | "running" | "lost"

/** From sysexits.h. A failed run exits as its child did. */
export const EXIT_CODES = { ok: 0, skipped: 0, unproven: 65, unsynced: 75, blocked: 76 } as const

export type Trigger =
  "hand" | "cron" | "systemd" | "launchd" | "ci" | "script" | "stopgap" | "library" | "ping"

/** What started a run, as whom and where. */
export interface Origin {
  readonly trigger: Trigger
  readonly user?: string
  readonly host?: string
  readonly zone?: Zone
}

export interface RunStart extends Origin {
  readonly id: string
  readonly startedAt: Instant
}

export type Counts = Readonly<Record<string, number>>

/** One row of a job's history. */
export interface Run extends RunStart {
  readonly job: string
  /** Its position in that history: its start time, moved up if a clock has gone back. */
  readonly place: number
  readonly outcome: Outcome
  readonly reason?: string
  readonly finishedAt?: Instant
  /** The child's own, as a shell would show it. */
  readonly exitCode?: number
  readonly signal?: string
  readonly attempts?: number
  readonly counts: Counts
  readonly notes?: readonly string[]
  /** The run whose work this one only synced. */
  readonly resumed?: string
  readonly period?: { readonly id: string; readonly state: PeriodState }
  readonly cursor?: Cursor
}

/** What is kept of a run's stdout and stderr, merged and redacted. */
export interface Output {
  readonly head: string
  /** Empty when `head` is all there was. */
  readonly tail: string
  readonly bytes: number
}

export function isAllZero(counts: Counts): boolean {
  const values = Object.values(counts)
  return values.length > 0 && values.every((value) => value === 0)
}

export function outputText({ head, tail, bytes }: Output): string {
  return tail ? `${head}\n[… the middle of ${figure(bytes)} bytes is left out …]\n${tail}` : head
}
