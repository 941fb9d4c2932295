import { redactedRow } from "./column.ts"
import { type Difference, type DifferenceKind, noDifferences, spellKey, weightOf } from "./comparison.ts"
import { shortHash } from "./hash.ts"
import { ALWAYS, type Cohort, EXAMPLES_KEPT, mergeCohorts } from "./mirror.ts"
import type { Redact } from "./redaction.ts"
import type { Instant } from "./time.ts"
import { shortened } from "./words.ts"

const MOST_MARKS = 2000
const MOST_COHORTS = 20
const LONGEST_EXAMPLE = 80

interface Gathering extends Cohort {
  readonly examples: Partial<Record<DifferenceKind, string[]>>
  readonly changedColumns: string[]
}

/** A row that is still missing is the same difference, whatever else happened to it. A change is one of given values. */
function markOf({ kind, key, changes }: Difference): string {
  return shortHash(JSON.stringify([kind, key, changes.map(({ column, source }) => [column, source])]))
}

/** Sorts differences into cohorts, by the time since which the source has had them. */
export class Cohorts {
  readonly marks: Record<string, Instant> = {}
  private marked = 0
  private readonly bySince = new Map<Instant, Gathering>()

  constructor(
    private readonly sourceSince: (difference: Difference) => Instant,
    private readonly earlierMarks: Readonly<Record<string, Instant>>,
    private readonly isKeyed: boolean,
    private readonly redact: Redact,
  ) {}

  add(difference: Difference): void {
    const { kind, key, changes } = difference
    const since = this.sinceOf(difference)
    const cohort = this.bySince.get(since) ?? {
      since,
      counts: noDifferences(),
      examples: {},
      changedColumns: [],
    }
    this.bySince.set(since, cohort)
    cohort.counts[kind] += weightOf(difference, this.isKeyed)
    const examples = cohort.examples[kind] ?? []
    if (key.length && examples.length < EXAMPLES_KEPT) {
      cohort.examples[kind] = [
        ...examples,
        shortened(spellKey(redactedRow(key, this.redact)), LONGEST_EXAMPLE),
      ]
    }
    for (const { column } of changes)
      if (!cohort.changedColumns.includes(column)) cohort.changedColumns.push(column)
  }

  list(): Cohort[] {
    const all = [...this.bySince.values()].sort((a, b) => a.since - b.since)
    return all.length > MOST_COHORTS
      ? [...all.slice(0, MOST_COHORTS), mergeCohorts(all.slice(MOST_COHORTS))]
      : all
  }

  /** On a busy source every shelf keeps changing. Marks still show that the very same difference was there before. */
  private sinceOf(difference: Difference): Instant {
    if (difference.kind === "duplicated" || difference.kind === "keyless") return ALWAYS
    const since = this.sourceSince(difference)
    if (difference.key.length === 0) return since
    const mark = markOf(difference)
    const earliest = Math.min(since, this.earlierMarks[mark] ?? since)
    if (this.marked++ < MOST_MARKS) this.marks[mark] = earliest
    return earliest
  }
}
