import type { Zone } from "../calendar.ts"
import type { Duration } from "../time.ts"
import type { AlertRules, DigestPlan } from "./alerts.ts"
import type { ChannelPlan } from "./channel.ts"
import type { Template } from "./common.ts"
import type { DatasetPlan } from "./dataset.ts"
import type { HandoverPlan } from "./handover.ts"
import type { JobPlan } from "./job.ts"

export interface ReaderPlan {
  readonly name: string
  readonly kind: "screen" | "script" | "person"
  readonly reads: readonly string[]
}

/** A checked config with its defaults filled in. Plain JSON, so that it can be cached. */
export interface Plan extends AlertRules {
  readonly project: string
  /** The config file, if there is one. */
  readonly file?: string
  /** Paths and commands resolve from here. */
  readonly dir: string
  readonly timezone: Zone
  readonly envFile?: string
  readonly store?: Template
  /** How long runs, their output and settled messages are kept. */
  readonly retention: Duration
  readonly notify: readonly string[]
  readonly heartbeat?: Template
  readonly pingKey?: Template
  readonly digest?: DigestPlan
  /** How many jobs the scheduler runs at once. */
  readonly concurrency?: number
  readonly jobs: Readonly<Record<string, JobPlan>>
  readonly datasets: Readonly<Record<string, DatasetPlan>>
  readonly readers: Readonly<Record<string, ReaderPlan>>
  readonly channels: Readonly<Record<string, ChannelPlan>>
  readonly handovers: Readonly<Record<string, HandoverPlan>>
  /** What must be redacted: the variables that the config names, and credentials written into it. */
  readonly secrets: { readonly names: readonly string[]; readonly literals: readonly string[] }
}
