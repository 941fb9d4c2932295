import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { DecimalMark } from "../../core/spelling/numbers.ts"
import type { Collector } from "./collector.ts"

/** What the reader of each format is handed, and what it can tell besides rows. */
export interface Reading {
  readonly plan: DatasetPlan
  readonly collector: Collector
  /** A large file that looks clean may be left to DuckDB unseen. */
  readonly mayHurry: boolean
  /** Its records name their own fields. */
  isSchemaless?: boolean
  decimal?: DecimalMark
  /** The address of the next page, where the last document gave one. */
  nextPage?: string
  /** The field by which the last document showed that there are more rows, as `has_more` does. */
  signOfMore?: string
  /** The rows of all documents so far. */
  pagedRows?: number
}
