import {
  DIFFERENCE_KINDS,
  type DifferenceCounts,
  type DifferenceKind,
  spellCounts,
  sumOfCounts,
  totalOf,
} from "./comparison.ts"
import type { Instant } from "./time.ts"
import { counted, figure, listed } from "./words.ts"

/** Differences whose rows have been as they are at the source since the same time. */
export interface Cohort {
  /** No earlier than the true time. */
  readonly since: Instant
  readonly counts: DifferenceCounts
  /** The first few keys of each kind. */
  readonly examples: Partial<Record<DifferenceKind, readonly string[]>>
  readonly changedColumns: readonly string[]
}

export interface MirrorResult {
  readonly source: string
  readonly sourceRows: number
  readonly copyRows: number
  /** Oldest first. None when the two are the same. */
  readonly cohorts: readonly Cohort[]
  /** Why the latest comparison could not be made. The rest is then from an earlier one. */
  readonly problem?: string
}

export interface ProducerStanding {
  readonly names: readonly string[]
  /** False when the producer is missing, late or unscheduled. */
  readonly isKeepingUp: boolean
  /** The start of the newest finished run that did work. */
  readonly lastRunStartedAt?: Instant
}

export interface MirrorVerdict {
  /** `behind`: all that differs changed at the source after the producer's last run began. */
  readonly state: "same" | "behind" | "diverged"
  readonly behind: DifferenceCounts
  readonly diverged: DifferenceCounts
  /** A lower-case clause: "runbooks has 69 of the 110 rows in vault: 41 missing (…)". */
  readonly clause: string
}

/** The `since` of differences that waiting will not mend, such as a key that is there twice. */
export const ALWAYS: Instant = 0
export const EXAMPLES_KEPT = 3

export function mergeCohorts(cohorts: readonly Cohort[]): Cohort {
  const examplesOf = (kind: DifferenceKind): string[] =>
    cohorts.flatMap(({ examples }) => examples[kind] ?? []).slice(0, EXAMPLES_KEPT)
  return {
    since: Math.max(ALWAYS, ...cohorts.map(({ since }) => since)),
    counts: sumOfCounts(cohorts.map(({ counts }) => counts)),
    examples: Object.fromEntries(DIFFERENCE_KINDS.map((kind) => [kind, examplesOf(kind)])),
    changedColumns: [...new Set(cohorts.flatMap(({ changedColumns }) => changedColumns))].sort(),
  }
}

function describe(copy: string, mirror: MirrorResult, { counts, examples, changedColumns }: Cohort): string {
  const { source, sourceRows, copyRows } = mirror
  const isOnlyShort = totalOf(counts) === counts.missing && copyRows < sourceRows
  const headline = isOnlyShort
    ? `${copy} has ${figure(copyRows)} of the ${counted(sourceRows, "row")} in ${source}`
    : copyRows === sourceRows
      ? `${copy} differs from ${source}`
      : `${copy} has ${counted(copyRows, "row")} and ${source} has ${figure(sourceRows)}`
  const columns = changedColumns.length ? `; the changes are in ${listed(changedColumns, 5)}` : ""
  return `${headline}: ${spellCounts(counts, examples)}${columns}`
}

export function judgeMirror(
  copy: string,
  mirror: MirrorResult,
  { isKeepingUp, lastRunStartedAt }: Omit<ProducerStanding, "names">,
): MirrorVerdict {
  // A producer that has never run has shown nothing that would make a difference a matter of time.
  const hasSurvived = ({ since }: Cohort): boolean =>
    !isKeepingUp || !lastRunStartedAt || since <= lastRunStartedAt
  const diverged = mergeCohorts(mirror.cohorts.filter(hasSurvived))
  const behind = mergeCohorts(mirror.cohorts.filter((cohort) => !hasSurvived(cohort)))
  const counts = { behind: behind.counts, diverged: diverged.counts }
  if (totalOf(diverged.counts))
    return { ...counts, state: "diverged", clause: describe(copy, mirror, diverged) }
  if (!totalOf(behind.counts)) return { ...counts, state: "same", clause: `${copy} mirrors ${mirror.source}` }
  const clause = `${copy} is ${counted(totalOf(behind.counts), "row")} behind ${mirror.source}, until the next run`
  return { ...counts, state: "behind", clause }
}
