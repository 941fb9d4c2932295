import type { Duration } from "../time.ts"
import type { VolumeRule } from "../volume.ts"
import type { AlertRules } from "./alerts.ts"
import type { Command, Subject, Template } from "./common.ts"
import type { ReadingOptions } from "./reading.ts"

export type DatasetKind = "file" | "folder" | "notes" | "sqlite" | "postgres" | "mysql" | "url" | "command"

export interface DatasetPlan extends Subject, AlertRules, ReadingOptions {
  readonly kind: DatasetKind
  /** The value of its kind's key, as written: a path, a connection string, a URL or a command. */
  readonly location: Template | Command
  readonly table?: string
  readonly query?: string
  readonly key: readonly string[]
  readonly date?: string
  readonly dateFormat?: string
  readonly maxAge?: Duration
  readonly changesWithin?: Duration
  readonly rows: VolumeRule & { readonly minAdded?: number }
  readonly mirrors?: string
  /** Column → "dataset.column". */
  readonly references: Readonly<Record<string, string>>
  readonly external: boolean
  readonly afterSync: boolean
  readonly public: boolean
  readonly checkEvery?: Duration
  readonly timeout?: Duration
  readonly via?: Command
  /** The only machine that can read it. */
  readonly host?: string
}
