import type { Day } from "../calendar.ts"

/** What must move with an id. */
export const FACTS = ["state", "closedOn", "closedBy"] as const
export type Fact = (typeof FACTS)[number]

/** A column, or several of which the first with a value counts. */
export type Field = string | readonly string[]

/** A dataset, and the columns that hold its ids and their facts. */
export interface SystemPlan extends Partial<Readonly<Record<Fact, Field>>> {
  readonly dataset: string
  readonly id: string
}

export interface FileEntry {
  readonly was: string
  readonly now: string
}

/** What the retirement of an old system ended. */
export interface Retirement {
  readonly retiredOn: Day
  readonly jobs: readonly string[]
  readonly datasets: readonly string[]
}

export interface HandoverPlan {
  readonly name: string
  readonly from: SystemPlan & { readonly title?: string }
  readonly to: SystemPlan & {
    /** The columns that name an old id. With none, and no `map`, the ids are the same on both sides. */
    readonly oldId: readonly string[]
    /** Picks the old ids out of those columns. */
    readonly pattern?: string
  }
  readonly map?: { readonly dataset: string; readonly oldId: string; readonly newId: string }
  /** The states that mean closed, in lower case. */
  readonly closed: readonly string[]
  /** A person's name in the old system → their name in the new. */
  readonly people: Readonly<Record<string, string>>
  /** By path, from the config's folder. An entry that is still a draft has empty text. */
  readonly files: Readonly<Record<string, FileEntry>>
  /** From its archive, not from the config. */
  readonly retirement?: Retirement
}

/** The datasets that take over. */
export function newDatasetsOf({ to, map }: HandoverPlan): string[] {
  return map ? [to.dataset, map.dataset] : [to.dataset]
}

/** The datasets that a comparison reads. After retirement the archive stands in for the registry and the map. */
export function datasetsOf(handover: HandoverPlan): string[] {
  return handover.retirement ? [handover.to.dataset] : [handover.from.dataset, ...newDatasetsOf(handover)]
}
