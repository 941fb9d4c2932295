import type { Instant } from "../core/time.ts"
import { documents } from "./documents.ts"

export interface NodeRecord {
  readonly host: string
  readonly version: string
  readonly startedAt: Instant
  readonly lastSeenAt: Instant
  readonly isStopped?: boolean
}

/** By name. These are only shown: no decision waits on which nodes there are. */
export const nodeRecords = documents<NodeRecord>("node")
