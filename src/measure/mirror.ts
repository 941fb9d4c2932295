import { Cohorts } from "../core/cohorts.ts"
import { findColumn, isSameName } from "../core/column.ts"
import type { Difference } from "../core/comparison.ts"
import { shortHash } from "../core/hash.ts"
import type { MirrorResult } from "../core/mirror.ts"
import type { Both } from "../core/pairing.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { Redact } from "../core/redaction.ts"
import { dateShelves, rowsOn, unchangedSince } from "../core/shelves.ts"
import type { Instant } from "../core/time.ts"
import { type Comparison, compare, countDifferences } from "../datasets/compare/compare.ts"
import type { Dataset } from "../datasets/dataset.ts"
import { shelfOf } from "../datasets/digests.ts"
import { fingerprintOf, withDatasets } from "../datasets/open.ts"
import type { Context } from "../datasets/port.ts"
import type { Memory, SourceMemory } from "./states.ts"

/** When a mirror's source is looked at. */
export interface Occasion {
  now(): Instant
  /** What to assume of a source that is seen for the first time and cannot say when it changed. */
  readonly ifUnknown?: Instant
}

/** The key that a source is shelved by: its own, or else its copy's, under the source's names. */
function shelvingKey(source: Dataset, copy: DatasetPlan): string[] {
  const key = source.plan.key.length ? source.plan.key : copy.key
  const renames = Object.entries(copy.columns)
  const columns = key.flatMap((name) => {
    const names = [name, ...(renames.find((pair) => pair.some((each) => isSameName(each, name))) ?? [])]
    return names.flatMap((each) => findColumn(source.columns, each)?.name ?? []).slice(0, 1)
  })
  return columns.length === key.length ? columns : []
}

/** Notes which parts of the source have changed since it was last seen. */
export async function rememberSource(
  source: Dataset,
  copy: DatasetPlan,
  memory: SourceMemory | undefined,
  context: Context,
  occasion: Occasion,
): Promise<SourceMemory> {
  const key = shelvingKey(source, copy)
  const of = shortHash(
    JSON.stringify([source.plan.location, source.plan.table, source.plan.query, source.plan.where, key]),
  )
  const before = memory?.of === of ? memory : undefined
  const fingerprint = await fingerprintOf(source.plan, context)
  const isUnchanged = before && fingerprint && before.fingerprint === fingerprint
  const shelves = isUnchanged ? before.shelves : await source.shelves(key)

  const now = occasion.now()
  const fileTime = source.modifiedAt ?? source.changedBy
  // A file's time that is not after the last look was set by hand, or kept by a copy or a rename.
  const isTimeCredible = fileTime !== undefined && fileTime > (before?.at ?? Number.NEGATIVE_INFINITY)
  const changedBy = isTimeCredible ? Math.min(fileTime, now) : before ? now : (occasion.ifUnknown ?? now)
  return { ...dateShelves(shelves, before, now, changedBy), of, fingerprint }
}

function sourceSinceOf(
  { sourceKey, rows: [sourceRows, copyRows], pairing }: Comparison,
  shelvedBy: readonly string[],
  seen: SourceMemory,
  before: SourceMemory | undefined,
): (difference: Difference) => Instant {
  const places = shelvedBy.map((name) => sourceKey.indexOf(name))
  if (places.length && !places.includes(-1)) {
    return ({ key }) => unchangedSince(seen, shelfOf(places.map((place) => key[place] ?? null)))
  }
  // With counts alone, a copy that is not between the source's last count and this one was wrong already then.
  const wasWrong = !pairing && before && (copyRows - rowsOn(before.shelves)) * (copyRows - sourceRows) > 0
  const since = Math.min(unchangedSince(seen), wasWrong ? before.at : Number.POSITIVE_INFINITY)
  return () => since
}

/** Holds a copy against its source, and dates what differs. */
export function checkMirror(
  plans: Both<DatasetPlan>,
  memory: Memory,
  context: Context,
  occasion: Occasion,
  redact: Redact,
): Promise<{ result: MirrorResult; memory: Memory }> {
  return withDatasets(plans, context, async (datasets) => {
    const [source, copy] = datasets
    const comparison = await compare(datasets, context, { rules: copy.plan, now: occasion.now() })
    // After the comparison, so that a row which changed in between is dated late rather than early.
    const seen = await rememberSource(source, copy.plan, memory.source, context, occasion)
    const cohorts = new Cohorts(
      sourceSinceOf(comparison, shelvingKey(source, copy.plan), seen, memory.source),
      memory.marks ?? {},
      Boolean(comparison.pairing?.keys.length),
      redact,
    )
    await countDifferences(comparison, (batch) => {
      for (const difference of batch) cohorts.add(difference)
    })
    const [sourceRows, copyRows] = comparison.rows
    return {
      result: { source: source.plan.name, sourceRows, copyRows, cohorts: cohorts.list() },
      memory: { source: seen, marks: cohorts.marks },
    }
  })
}
