import { type Cell, type Row, redactedRow } from "./column.ts"
import type { Redact } from "./redaction.ts"
import { counted, figure, listed } from "./words.ts"

export const DIFFERENCE_KINDS = ["missing", "extra", "changed", "duplicated", "keyless"] as const

/** Seen from the copy: `missing` is in the source only. */
export type DifferenceKind = (typeof DIFFERENCE_KINDS)[number]

/** Numbers of keys; `keyless` counts the rows of both sides. */
export type DifferenceCounts = Record<DifferenceKind, number>

export interface Change {
  readonly column: string
  readonly source: Cell
  readonly copy: Cell
}

export interface Difference {
  readonly kind: DifferenceKind
  /** As the source spells it, where it has the row. */
  readonly key: Row
  /** How many rows of each side have this key. */
  readonly inSource: number
  readonly inCopy: number
  readonly changes: readonly Change[]
}

/** How many a difference counts for: keys where there are keys, and otherwise rows. */
export function weightOf(
  { kind, inSource, inCopy }: Pick<Difference, "kind" | "inSource" | "inCopy">,
  isKeyed: boolean,
): number {
  if (kind === "keyless") return inSource + inCopy
  return isKeyed ? 1 : Math.abs(inSource - inCopy)
}

export function noDifferences(): DifferenceCounts {
  return { missing: 0, extra: 0, changed: 0, duplicated: 0, keyless: 0 }
}

export function sumOfCounts(all: readonly DifferenceCounts[]): DifferenceCounts {
  const sum = noDifferences()
  for (const counts of all) for (const kind of DIFFERENCE_KINDS) sum[kind] += counts[kind]
  return sum
}

export function totalOf(counts: DifferenceCounts): number {
  return DIFFERENCE_KINDS.reduce((total, kind) => total + counts[kind], 0)
}

export function spellKey(key: Row): string {
  return key.map((cell) => cell ?? "").join(", ")
}

/** "41 missing (a, b and 39 more), 2 changed (c and d)". */
export function spellCounts(
  counts: DifferenceCounts,
  examples: Partial<Record<DifferenceKind, readonly string[]>> = {},
): string {
  const parts = DIFFERENCE_KINDS.filter((kind) => counts[kind] > 0).map((kind) => {
    if (kind === "keyless") return `${counted(counts[kind], "row")} without a key`
    const shown = examples[kind] ?? []
    const more = counts[kind] > shown.length ? [`${figure(counts[kind] - shown.length)} more`] : []
    return `${figure(counts[kind])} ${kind}${shown.length ? ` (${listed([...shown, ...more])})` : ""}`
  })
  return parts.join(", ")
}

export function redacted(difference: Difference, redact: Redact): Difference {
  const changes = difference.changes.map(({ column, source, copy }) => ({
    column,
    source: source && redact(source),
    copy: copy && redact(copy),
  }))
  return { ...difference, key: redactedRow(difference.key, redact), changes }
}
