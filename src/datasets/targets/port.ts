import type { Impact } from "../../core/copy.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { Dataset } from "../dataset.ts"
import type { Context } from "../port.ts"
import type { Snapshot } from "./snapshot.ts"

/** Opens a dataset for writing. It stays as it is until `publish`, also if the process is killed. */
export type OpenTarget = (plan: DatasetPlan, context: Context) => Promise<Target>

export interface Target {
  /** It will be made. */
  readonly isNew: boolean
  /** Its rows as they are now; undefined where there are none to be read. */
  present(): Promise<Snapshot | undefined>
  stage(rows: Snapshot, options: StageOptions): Promise<Staged>
  /** Gives up whatever was not published. */
  close(): Promise<void>
}

export interface StageOptions {
  readonly key: readonly string[]
  /** Whether a table gets the columns that it lacks. */
  readonly mayGrow: boolean
}

/** Rows in the target's own form, where no reader sees them yet. */
export interface Staged {
  /** The columns for which the target has no place. */
  readonly leftOut: readonly string[]
  /** Shows `work` the rows as a reader would get them. */
  readBack<Result>(work: (staged: Dataset) => Promise<Result>): Promise<Result>
  /** From here on, a table's other writers wait. */
  impact(): Promise<Impact>
  /** All at once, or not at all. `confirm` may throw at the last moment. Resolves to the number of rows changed in place. */
  publish(confirm: () => Promise<void>): Promise<number | undefined>
}

export const EXAMPLES_NAMED = 3
