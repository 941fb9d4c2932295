import type { Zone } from "../core/calendar.ts"
import type { Command } from "../core/plan/common.ts"
import type { Duration, Instant } from "../core/time.ts"

/** Where a claim can be checked. `file` is absolute, or the name of a source that is not a file. */
export interface Place {
  readonly file: string
  readonly line: number
}

/** Something that the scan could not work out. */
export interface Unknown extends Place {
  readonly sentence: string
}

export interface Skipped {
  readonly file: string
  readonly reason: string
}

/** Something that a script does to a file or a table. `names` is a mention whose purpose is not known. */
export interface Access extends Place {
  readonly mode: "reads" | "writes" | "names"
  /** A path (see paths.ts), or for a table the path of its SQLite database, if that is known. */
  readonly path?: string
  readonly table?: string
  /** It makes a view, which then keeps itself up to date. */
  readonly isView?: boolean
}

type ScanCode =
  | "no-producer"
  | "unscheduled"
  | "second-reader"
  | "single-person"
  | "missing-command"
  | "hidden-exit"
  | "early-marker"
  | "cut-command"
  | "zone-ignored"
  | "idle-workflow"

/** A finding before it is pinned to a subject. */
export interface Flaw extends Place {
  readonly code: ScanCode
  readonly sentence: string
  readonly next: string
}

export interface ScanFinding extends Flaw {
  readonly subjectKind: "job" | "dataset"
  readonly subject: string
}

/** What a command starts with. */
export interface Surroundings {
  /** Empty when it is not known. */
  readonly cwd: string
  readonly variables: Readonly<Record<string, string>>
  readonly args?: readonly string[]
}

export interface Step extends Place, Surroundings {
  readonly command: Command
}

/** One crontab line, timer, launch agent or workflow. */
export interface Scheduled extends Place {
  readonly scheduler: "cron" | "run-parts" | "systemd" | "launchd" | "github"
  /** The name that its scheduler gives it. */
  readonly label?: string
  readonly schedules: readonly string[]
  readonly timezone?: Zone
  /** How long its scheduler may hold a start back. */
  readonly delay?: Duration
  readonly user?: string
  readonly steps: readonly Step[]
  readonly flaws: readonly Flaw[]
}

export interface FoundJob extends Scheduled {
  readonly name: string
  /** As it may be shown: with credentials hidden. */
  readonly command: string
  /** Whether it already starts through `stopgap run`, or is another of Stopgap's commands, such as `tick`. */
  readonly stopgap?: "wraps-it" | "is-it"
  /** The scripts that it runs, but that were not found or are chosen at run time. */
  readonly unfound: readonly (Place & { readonly path: string })[]
  /** Every file that it runs or imports. */
  readonly scripts: readonly string[]
}

/** A job, or a file that no job runs. A screen is a page or the server behind one; a service keeps itself running. */
export interface Actor {
  readonly kind: "job" | "screen" | "service" | "script" | "config"
  /** A job's name, or a file's path. */
  readonly name: string
}

export interface Use extends Access {
  readonly by: Actor
}

/** A file or a table, with all that touches it. */
export interface Resource {
  /** As it is shown: "data/orders.csv", "shop.db:orders" or "table orders". */
  readonly name: string
  readonly path?: string
  readonly table?: string
  readonly uses: readonly Use[]
}

/** The one person who keeps an input up to date. */
export interface Keeper {
  readonly person: string
  readonly resource: string
  readonly lastChangedAt: Instant
  /** From git. Without it, the person is only the file's owner. */
  readonly history?: { readonly changes: number; readonly of: number; readonly every: Duration }
}

export interface Scan {
  /** The scanned folder; none when the machine was scanned. */
  readonly root?: string
  readonly jobs: readonly FoundJob[]
  readonly resources: readonly Resource[]
  readonly keepers: readonly Keeper[]
  readonly findings: readonly ScanFinding[]
  readonly unknown: readonly Unknown[]
  readonly skipped: readonly Skipped[]
  readonly fileCount: number
}

export function placeOf({ file, line }: Place): Place {
  return { file, line }
}

export function usesOf(resource: Resource, mode: Access["mode"]): Use[] {
  return resource.uses.filter((use) => use.mode === mode)
}

/** The first item of each identity, in order. */
export function distinct<Item>(items: readonly Item[], identity: (item: Item) => string): Item[] {
  const seen = new Set<string>()
  return items.filter((item) => seen.size < seen.add(identity(item)).size)
}
