import type { Duration } from "../time.ts"
import type { VolumeRule } from "../volume.ts"
import type { AlertRules } from "./alerts.ts"
import type { Command, Subject, Template } from "./common.ts"
import type { ReadingOptions } from "./reading.ts"

export type DatasetKind = "file" | "folder" | "notes" | "sqlite" | "postgres" | "mysql" | "url" | "command"

/** Null stands for a value that is missing or empty. */
export type Wanted = string | boolean | null

/** What one column must hold. Every part that is given must be true. */
export interface Condition {
  readonly is?: readonly Wanted[]
  readonly not?: readonly Wanted[]
  readonly startsWith?: string
  /** In any letter case. */
  readonly contains?: string
}

export type Where = Readonly<Record<string, Condition>>

/** How a copy is held against its source. */
export interface ComparisonRules {
  readonly compare: "count" | "keys" | "values"
  readonly ignore: readonly string[]
  /** Pairs of names for the same column, either way round. */
  readonly columns: Readonly<Record<string, string>>
  /** Numbers that are at most this far apart are equal. */
  readonly tolerance?: number
  /** Times that are less than one of these apart are equal. */
  readonly timePrecision?: "s" | "ms" | "us"
}

export interface DatasetPlan extends Subject, AlertRules, ReadingOptions, ComparisonRules {
  readonly kind: DatasetKind
  /** The value of its kind's key, as written: a path, a connection string, a URL or a command. */
  readonly location: Template | Command
  readonly table?: string
  readonly query?: string
  readonly where: Where
  readonly key: readonly string[]
  readonly date?: string
  readonly dateFormat?: string
  readonly epochUnit?: "s" | "ms" | "us" | "ns"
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

/** One entry of `references`: every value of `column` must be among those of `dataset`'s `target`. */
export interface Reference {
  readonly column: string
  readonly dataset: string
  readonly target: string
}

/** The datasets that this one is held against: its source, and those that it refers to. */
export function neighboursOf({ datasets }: { readonly datasets: object }, dataset: DatasetPlan): string[] {
  const known = Object.keys(dataset.references).length ? Object.keys(datasets) : []
  const targets = referencesOf(dataset, known).map((reference) => reference.dataset)
  return [...new Set([dataset.mirrors ?? [], targets].flat())]
}

/** Dataset and column names may both hold dots, so the longest known name decides where one ends. */
export function referencesOf(dataset: DatasetPlan, known: readonly string[]): Reference[] {
  return Object.entries(dataset.references).map(([column, written]) => {
    const [name = written.replace(/\.[^.]*$/, "")] = known
      .filter((each) => written.startsWith(`${each}.`))
      .sort((a, b) => b.length - a.length)
    return { column, dataset: name, target: written.slice(name.length + 1) || column }
  })
}
