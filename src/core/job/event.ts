import type { NewMessage } from "../message.ts"
import type { Instant } from "../time.ts"
import type { CursorChoice, CursorDecision } from "./cursor.ts"
import type { GateOptions, Passage } from "./gate.ts"
import type { Output, Run, RunStart } from "./run.ts"
import type { Holder, JobState, Pinged, Work } from "./state.ts"

/** What the scheduler started a run for. Only the first start to make a claim gets it. */
export type Claim = { readonly slot: Instant } | { readonly after: true }

export interface Started {
  readonly kind: "started"
  readonly run: RunStart
  /** A start ping has neither: it reports a run that is already under way. */
  readonly holder?: Holder
  readonly gate?: GateOptions
  readonly claim?: Claim
  /** The source's version, where it is known before the work. */
  readonly version?: string
}

/** Something after the work's own verdict went wrong: the audit of its datasets, or the sync. */
export interface Setback {
  readonly outcome: "unproven" | "unsynced"
  readonly reason: string
}

export interface Finished {
  readonly kind: "finished"
  readonly run: RunStart
  readonly finishedAt: Instant
  readonly work: Work
  readonly setback?: Setback
  readonly output?: Output
  /** The run whose work this one only synced. */
  readonly resumed?: string
  /** It comes from the spool, so later runs may be on record already. */
  readonly isLate?: boolean
}

/** Everything that can change a job's state. Plain JSON, and harmless to apply twice. */
export type JobEvent =
  | Started
  | Finished
  | { readonly kind: "worked"; readonly runId: string; readonly work: Work }
  | { readonly kind: "renewed"; readonly runId: string; readonly leaseUntil: Instant }
  | { readonly kind: "pinged"; readonly runId: string; readonly pinged: Pinged }
  /** The cursor's version became known during the work, in time for `on_mismatch: reset` to apply. */
  | { readonly kind: "versioned"; readonly runId: string; readonly version: string }
  | { readonly kind: "overlapped"; readonly run: RunStart; readonly claim?: Claim; readonly isLate?: boolean }
  /** `leaseUntil` is the lease as it was seen; one that has been renewed since is not lost. */
  | { readonly kind: "lost"; readonly runId: string; readonly reason: string; readonly leaseUntil?: Instant }
  | { readonly kind: "seen" }
  | { readonly kind: "remembered"; readonly flags: string }
  | { readonly kind: "upstream-ok"; readonly job: string }
  | { readonly kind: "accepted" }
  | { readonly kind: "cursor-decided"; readonly choice: CursorChoice; readonly by: string }

/** All that one event changes. It is written in one transaction. */
export interface Applied {
  readonly state: JobState
  readonly run?: Run
  readonly output?: Output
  readonly messages?: readonly NewMessage[]
  readonly cursorDecision?: CursorDecision
  /** For a start that goes ahead. */
  readonly passage?: Passage
  /** The source answered, so the stamp is to be rewritten. */
  readonly answered?: boolean
  /** `busy`: another run holds the job. `repeat`: it was applied or claimed before. `fenced`: the run has lost its hold. */
  readonly refused?: "busy" | "repeat" | "fenced"
}
