import type { Plan } from "./core/plan/plan.ts"
import type { Clock } from "./core/time.ts"
import type { Secrets } from "./host/secrets.ts"
import type { StoreAddress } from "./store/address.ts"
import type { Store } from "./store/port.ts"

/** Enough to read datasets and start commands. */
export interface Setting {
  readonly plan: Plan
  readonly secrets: Secrets
  readonly clock: Clock
  readonly address: StoreAddress
  /** This user's folder for locks, the spool and other state of this machine alone. */
  readonly stateFolder: string
  /** Set when the config is broken and `plan` is the last good one. */
  readonly configProblem?: string
}

/** What every service is handed. */
export interface Project extends Setting {
  readonly store: Store
}
