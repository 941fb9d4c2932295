import type { SweepRecord } from "../core/watchfulness.ts"
import { documents } from "./documents.ts"

export const sweeps = documents<SweepRecord>("sweep")
/** The name of the one record that all sweepers share. */
export const LAST_SWEEP = "last"
