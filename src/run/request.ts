import type { Ending } from "../core/ending.ts"
import type { Claim } from "../core/job/event.ts"
import type { Origin, Run } from "../core/job/run.ts"
import type { JobState } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { SignalRelay } from "../host/signals.ts"
import type { Steps } from "./step.ts"

export interface RunRequest {
  readonly origin: Origin
  /** In place of those that the config gives. */
  readonly steps?: Partial<Steps>
  /** Work even if the period is done, or only a sync is left to do. */
  readonly force?: boolean
  readonly claim?: Claim
  /** The flags from which a job that is not in the config was made, when they are new. */
  readonly remember?: string
  /** Makes the run wrap this process's own stdin, stdout, stderr and signals. */
  readonly relay?: SignalRelay
  /** Ends the run early: its processes get TERM, then KILL. */
  readonly signal?: AbortSignal
  /** Hears of Stopgap's own trouble, which never changes the outcome. */
  readonly warn?: (message: string) => void
}

export interface Performed {
  /** Missing when the claim was another's. */
  readonly run?: Run
  /** How the work ended, if it began. */
  readonly ending?: Ending
}

export interface RunResult extends Performed {
  readonly job: JobPlan
  /** As the run left it. */
  readonly state: JobState
  /** Set when the record went to the spool, because the store was out of reach. */
  readonly isSpooled: boolean
}
