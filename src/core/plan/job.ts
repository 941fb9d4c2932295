import type { Zone } from "../calendar.ts"
import type { Duration } from "../time.ts"
import type { VolumeRule } from "../volume.ts"
import type { AlertRules } from "./alerts.ts"
import type { Command, Subject, Template } from "./common.ts"

export type PeriodLength = "hour" | "day" | "week" | "month"
export type CursorOrder = "integer" | "timestamp" | "text" | "opaque"

export interface CountRule extends VolumeRule {
  /** A regular expression whose first group is the number. */
  readonly fromLog?: string
  readonly take: "last" | "sum"
}

export interface CursorRule {
  readonly order: CursorOrder
  readonly version?: string
  readonly versionFrom?: Command
  readonly onMismatch: "stop" | "reset"
}

export interface JobPlan extends Subject, AlertRules {
  readonly run?: Command
  readonly copy?: { readonly from: string; readonly to: string }
  /** Stopgap starts it at these times. */
  readonly schedule: readonly string[]
  /** Something else starts it at these times. */
  readonly expected: readonly string[]
  /** `timezone`, where the config gives it. The host's may differ between cron, a login shell and another machine. */
  readonly declaredZone?: Zone
  readonly after: readonly string[]
  readonly grace?: Duration
  readonly timeout?: Duration
  readonly retries: number
  readonly retryDelay?: Duration
  readonly retryEvery?: Duration
  readonly reads: readonly string[]
  readonly produces: readonly string[]
  readonly counts: Readonly<Record<string, CountRule>>
  /** A path or glob; what the job appends there is read like its output. */
  readonly log?: string
  readonly failIf?: string
  readonly skipIf?: string
  readonly oncePer?: PeriodLength
  /** How far into its period the cutoff lies, on the wall clock. */
  readonly finalAfter?: Duration
  readonly placeholder?: { readonly file: string; readonly contains: string }
  readonly sync?: Command
  readonly syncedIf?: Command
  readonly cursor?: CursorRule
  readonly stamp?: string
  readonly wake?: string
  readonly by?: string
  readonly standIn?: string
  /** The only machine that may run it. */
  readonly host?: string
  /** The UUID or push token that it had elsewhere. */
  readonly pingId?: Template
}
