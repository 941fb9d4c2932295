import type { Duration } from "../time.ts"

/** Set at the top of the config, or on a job or dataset. */
export interface AlertRules {
  readonly remindEvery?: Duration
  readonly alertAfterFailures?: number
}

export interface DigestPlan {
  /** Schedule expressions. */
  readonly schedule: readonly string[]
  /** Defaults to the plan's `notify`. */
  readonly notify?: readonly string[]
}
