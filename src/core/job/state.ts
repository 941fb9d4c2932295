import type { Ending } from "../ending.ts"
import type { Identity } from "../identity.ts"
import type { JobPlan } from "../plan/job.ts"
import type { Instant } from "../time.ts"
import type { Baseline } from "../volume.ts"
import type { CursorState } from "./cursor.ts"
import type { Evidence } from "./evidence.ts"
import type { SyncedWork } from "./period.ts"
import type { Counts, Outcome, RunStart } from "./run.ts"

/** The process that has a job locked. */
export interface Holder {
  readonly wrapper: Identity
  /** On its own host, this file also names its child. */
  readonly lockFile?: string
  /** Only where the process cannot be seen does its hold end by time. */
  readonly leaseUntil: Instant
}

export interface OpenRun {
  readonly start: RunStart
  readonly place: number
  /** A run that is reported by pings has none, and locks nothing. */
  readonly holder?: Holder
  readonly pinged?: Pinged
}

/** What pings have said of a run that is still open. */
export interface Pinged {
  /** From the bodies of its start and its notes. */
  readonly evidence?: Evidence
  /** The id that its finish came under, while that waits for an audit. */
  readonly endedBy?: string
}

/** What a run's work step came to. */
export interface Work {
  readonly startedAt: Instant
  readonly ending: Ending
  readonly evidence: Evidence
  /** From `version:` or `version_from:`. */
  readonly declaredVersion?: string
  /** Where its result lies, when several machines share the store. */
  readonly host?: string
  readonly attempts?: number
  /** Whole and redacted; only for a job with `wake`. */
  readonly stdout?: string
}

/** Audited work whose sync is not yet proven. */
export interface PendingWork {
  readonly runId: string
  readonly work: Work
  readonly since: Instant
  readonly reason?: string
  /** Later work has taken its place on disk and failed the audit, so syncing alone would publish that. */
  readonly isOverwritten?: boolean
}

/** The newest finished run that was not a skip. */
export interface LastRun {
  readonly id: string
  readonly place: number
  readonly outcome: Outcome
  readonly reason?: string
  readonly startedAt: Instant
  readonly counts: Counts
  /** The run whose work this one only synced. */
  readonly resumed?: string
}

/** Everything that the rules need to know of a job, so that none of them reads its history. */
export interface JobState {
  /** A job that is known only from the command line or a ping, with the flags that it was made from. */
  readonly remembered?: { readonly job: JobPlan; readonly flags: string }
  /** A schedule counts from when it was first seen. */
  readonly watched?: { readonly schedule: string; readonly since: Instant }
  readonly open?: readonly OpenRun[]
  /** The held run that was last given up as lost, and when. */
  readonly givenUp?: { readonly open: OpenRun; readonly at: Instant }
  readonly lastPlace?: number
  /** Oldest first. An overlap is not a start. */
  readonly recentStarts?: readonly Instant[]
  /** The newest slot that the scheduler has claimed. */
  readonly lastSlot?: Instant
  /** Set when a job that this one comes `after` ends ok, until this one starts. */
  readonly dueAfter?: { readonly job: string; readonly at: Instant }

  readonly last?: LastRun
  readonly failing?: { readonly inARow: number; readonly since: Instant }
  /** The failures that an ok run last ended, in case nobody had looked at them yet. */
  readonly mended?: Pick<JobState, "last" | "failing"> & { readonly at: Instant }
  readonly lastOkAt?: Instant
  readonly lastAnsweredAt?: Instant
  readonly reportsAnswered?: boolean
  /** Since when its ok runs have found nothing. */
  readonly quietSince?: Instant
  readonly baselines?: Readonly<Record<string, Baseline>>
  /** While every run so far was started by hand, by one user. Null once that has stopped being true. */
  readonly onlyByHand?: { readonly user?: string; readonly runs: number } | null

  readonly pending?: PendingWork
  /** For the last few periods, so that a clock that goes back over midnight repeats nothing. */
  readonly synced?: readonly SyncedWork[]
  /** When the work of the newest final period began. */
  readonly lastFinalAt?: Instant
  readonly cursor?: CursorState
  readonly wake?: { readonly digest: string; readonly wasIdle: boolean; readonly idleChanges: number }
}

export function lastStartedAt(state: JobState): Instant | undefined {
  return state.recentStarts?.at(-1)
}

/** The run that has the job locked. */
export function heldRun(state: JobState): (OpenRun & { readonly holder: Holder }) | undefined {
  return state.open?.find((run): run is OpenRun & { holder: Holder } => run.holder !== undefined)
}

/** The run under way. A start ping that a later run has overtaken no longer counts as one. */
export function currentRun(state: JobState): OpenRun | undefined {
  return heldRun(state) ?? state.open?.findLast((run) => run.place > (state.last?.place ?? 0))
}

export function versionOf(work: Work): string | undefined {
  return work.evidence.version ?? work.declaredVersion
}
