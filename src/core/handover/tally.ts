import type { Change, Difference } from "../comparison.ts"
import type { Fact } from "../plan/handover.ts"
import type { Redact } from "../redaction.ts"
import { shortened } from "../words.ts"
import { spellClosingDay } from "./answer.ts"
import { closingDay, type Dating, isSameDay } from "./facts.ts"
import { FirstFew, naturally } from "./ids.ts"
import type { FaultKind, FaultyId, IdComparison } from "./state.ts"

const IDS_KEPT = 100
const LONGEST_VALUE = 60

export interface Judging {
  readonly oldDating: Dating
  readonly newDating: Dating
  isSamePerson(old: string, now: string): boolean
  /** Ids that may be open again. They are neither faults nor forgotten: see `stillReopened`. */
  readonly mayReopen: ReadonlySet<string>
  /** The facts for which the new system has no column. Closing a reopened id would not bring them back. */
  readonly absent: readonly Fact[]
  /** After retirement the archive answers for a date or a closer that the new system changes. */
  readonly isRetired: boolean
  readonly redact: Redact
}

interface Found {
  readonly id: string
  /** Wording is put off, since most faults are only counted. */
  readonly detail?: () => string
}

/** Judges the differences between the old ids and the new system's answers. Only what the old side had can be lost. */
export class FaultTally {
  readonly stillReopened: string[] = []
  private readonly found = new Map<FaultKind, { count: number; readonly first: FirstFew<Found> }>()
  private faulty = 0
  private keyless = 0

  constructor(private readonly judging: Judging) {}

  add(difference: Difference): void {
    const { kind, key, inSource, inCopy } = difference
    const id = key[0] ?? ""
    if (kind === "keyless") this.keyless += inSource
    // An id that is repeated here and unknown there comes twice, and is one id.
    else if (inSource > 0 && this.judge(id, difference) && !(kind === "duplicated" && inCopy === 0))
      this.faulty++
  }

  result(): Pick<IdComparison, "faults" | "faulty" | "keyless"> {
    const worded = ({ id, detail }: Found): FaultyId => ({ id, detail: detail?.() })
    const faults = Array.from(this.found, ([kind, { count, first }]) => [
      kind,
      { count, ids: first.list().map(worded) },
    ])
    return { faults: Object.fromEntries(faults), faulty: this.faulty, keyless: this.keyless }
  }

  /** Returns whether it is a fault. */
  private judge(id: string, { kind, inSource, changes }: Difference): boolean {
    const state = changes.find(({ column }) => column === "state")
    if (state?.source === "closed" && state.copy === "open") {
      const unheld = changes.filter(({ column }) => this.judging.absent.includes(column as Fact))
      this.noteLosses(id, unheld)
      if (!this.judging.mayReopen.has(id)) return this.note("reopened", { id })
      this.stillReopened.push(id)
      return false
    }
    if (kind === "duplicated")
      return this.note("ambiguous", {
        id,
        detail: inSource > 1 ? () => `${inSource} old records` : undefined,
      })
    return kind === "missing" ? this.note("missing", { id }) : this.noteLosses(id, changes)
  }

  private noteLosses(id: string, changes: readonly Change[]): boolean {
    if (this.judging.isRetired) return false
    const losses = changes.filter((change) => this.isLoss(change))
    for (const loss of losses) this.note(loss.column as Fact, { id, detail: () => this.spell(loss) })
    return losses.length > 0
  }

  private isLoss({ column, source, copy }: Change): boolean {
    if (column === "state") return source === "closed"
    // A dash or "n/a" where a date belongs is no fact.
    if (source === null || !(column === "closedOn" ? /\d/ : /[\p{L}\p{N}]/u).test(source)) return false
    if (copy === null) return true
    const { oldDating, newDating, isSamePerson } = this.judging
    return !(column === "closedOn"
      ? isSameDay(source, oldDating, copy, newDating)
      : isSamePerson(source, copy))
  }

  private spell({ column, source, copy }: Change): string {
    const value = (text: string | null, dating: Dating): string =>
      text === null
        ? "empty"
        : shortened(
            column === "closedOn" ? spellClosingDay(closingDay(text, dating)) : this.judging.redact(text),
            LONGEST_VALUE,
          )
    return `was ${value(source, this.judging.oldDating)}, is ${value(copy, this.judging.newDating)}`
  }

  private note(kind: FaultKind, found: Found): true {
    const entry = this.found.get(kind) ?? {
      count: 0,
      first: new FirstFew<Found>(IDS_KEPT, (a, b) => naturally(a.id, b.id)),
    }
    entry.count++
    entry.first.add(found)
    this.found.set(kind, entry)
    return true
  }
}
