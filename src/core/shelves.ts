import type { Instant } from "./time.ts"

/**
 * A dataset's rows, sorted by key onto up to 4,096 shelves, with a digest of each shelf.
 * It is small enough to keep, and tells roughly which rows have changed since.
 */
export type Shelves = Readonly<Record<string, readonly [rows: number, digest: string]>>

/** Shelves, and since when each has been as it is. */
export interface DatedShelves {
  readonly at: Instant
  readonly shelves: Shelves
  readonly since: Readonly<Record<string, Instant>>
  /** Holds for shelves that have always been empty. */
  readonly firstSince: Instant
}

/** A shelf that changed since `before` did so by `changedBy`, which must be no earlier than the true time. */
export function dateShelves(
  shelves: Shelves,
  before: DatedShelves | undefined,
  at: Instant,
  changedBy: Instant,
): DatedShelves {
  if (!before) return { at, shelves, since: {}, firstSince: changedBy }
  const since = { ...before.since }
  for (const shelf of new Set([...Object.keys(shelves), ...Object.keys(before.shelves)])) {
    if (String(shelves[shelf]) !== String(before.shelves[shelf])) since[shelf] = changedBy
  }
  return { at, shelves, since, firstSince: before.firstSince }
}

/** Of the whole dataset, when no shelf is named. */
export function unchangedSince({ since, firstSince }: DatedShelves, shelf?: string): Instant {
  return shelf === undefined ? Math.max(firstSince, ...Object.values(since)) : (since[shelf] ?? firstSince)
}

export function rowsOn(shelves: Shelves): number {
  return Object.values(shelves).reduce((sum, [rows]) => sum + rows, 0)
}

/** At least this many rows are new. It sees them also where as many old ones were removed. */
export function rowsAdded(before: Shelves, after: Shelves): number {
  return Object.entries(after).reduce((sum, [shelf, [rows, digest]]) => {
    const [rowsBefore, digestBefore] = before[shelf] ?? [0]
    return sum + (rows === rowsBefore ? Number(digest !== digestBefore) : Math.max(0, rows - rowsBefore))
  }, 0)
}
