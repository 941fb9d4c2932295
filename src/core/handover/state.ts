import type { Day } from "../calendar.ts"
import type { Problem } from "../observation.ts"
import type { Fact } from "../plan/handover.ts"
import type { Instant } from "../time.ts"

/** A fault that is named after a fact says that the fact was lost or changed. */
export type FaultKind = "missing" | "ambiguous" | "reopened" | Fact

export interface FaultyId {
  readonly id: string
  /** What is wrong with it, where the kind of fault does not say it all. */
  readonly detail?: string
}

export interface Fault {
  readonly count: number
  /** The first few, in natural order. */
  readonly ids: readonly FaultyId[]
}

/** What the new system said when it was asked about every old id. */
export interface IdComparison {
  readonly ids: number
  readonly closed: number
  /** How many ids have a fault of any kind. */
  readonly faulty: number
  readonly faults: Partial<Readonly<Record<FaultKind, Fault>>>
  /** Rows of the registry that have no id. */
  readonly keyless: number
  /** The facts for which the new system has no column. */
  readonly absent: readonly Fact[]
}

/** Something outside the old system that still depends on it. */
export interface Dependant {
  /** "The reader wall-page", or "report.py:12". */
  readonly who: string
  readonly mode: "reads" | "writes" | "runs" | "names" | "comes after" | "is held against"
  /** A path, a dataset or a job. */
  readonly what: string
  /** The path of the script that `who` is a line of. */
  readonly script?: string
}

export interface AcceptedLoss {
  readonly fact: Fact
  readonly on: Day
  readonly by: string
}

/** Paths from the config's folder → SHA-256. */
export type Checksums = Readonly<Record<string, string>>

/** What a person has decided to live with. */
export interface Accepted {
  readonly losses?: readonly AcceptedLoss[]
  readonly reopened?: readonly string[]
  /** How many ids the new system may lack after retirement. Trackers purge by the thousand, so they are not listed. */
  readonly dropped?: number
  readonly rewritten?: Checksums
}

/** What one look at a handover found. */
export interface Sighting {
  readonly observedAt: Instant
  readonly isRetired: boolean
  /** Set when the ids could not be compared. */
  readonly problem?: Problem
  readonly comparison?: IdComparison
  /** While it stays the same, so does the comparison. */
  readonly fingerprint?: string
  readonly dependants: readonly Dependant[]
  /** Files of the old system that have no complete entry in `files`. */
  readonly undescribed: readonly string[]
  /** Old files that have changed since the retirement. */
  readonly rewritten: Checksums
}

/** The last sighting, with the last comparison that succeeded. Findings follow from this and the plan. */
export interface HandoverState extends Sighting {
  readonly accepted: Accepted
}

export function isLossAccepted({ losses = [] }: Accepted, fact: Fact): boolean {
  return losses.some((loss) => loss.fact === fact)
}

/** The facts that some old id has and the new system cannot hold, as long as nobody has accepted that. */
export function openLosses({ comparison, accepted }: HandoverState): Fact[] {
  return (comparison?.absent ?? []).filter(
    (fact) => comparison?.faults[fact] && !isLossAccepted(accepted, fact),
  )
}

/** The reopened ids that nobody has accepted. */
export function openReopenings({ comparison, accepted }: HandoverState): Fault | undefined {
  const fault = comparison?.faults.reopened
  if (!fault) return undefined
  const meant = new Set(accepted.reopened)
  const ids = fault.ids.filter(({ id }) => !meant.has(id))
  const count = fault.count - (fault.ids.length - ids.length)
  return count > 0 ? { count, ids } : undefined
}

/** The ids that the new system lacks, unless they are no more than were accepted. */
export function openAbsences({ comparison, accepted, isRetired }: HandoverState): Fault | undefined {
  const fault = comparison?.faults.missing
  return fault && isRetired && fault.count <= (accepted.dropped ?? 0) ? undefined : fault
}

export function openRewrites({ rewritten, accepted }: HandoverState): string[] {
  return Object.keys(rewritten).filter((path) => accepted.rewritten?.[path] !== rewritten[path])
}
