import type { AgeFacts } from "../core/age.ts"
import { isSameName } from "../core/column.ts"
import { shortHash } from "../core/hash.ts"
import type { Look, UnreadRecords } from "../core/observation.ts"
import { type DatasetPlan, referencesOf } from "../core/plan/dataset.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { Instant } from "../core/time.ts"
import type { Dataset, Tally } from "../datasets/dataset.ts"
import { withDatasets } from "../datasets/open.ts"
import { type Reading, step, timeoutOf } from "./reading.ts"

const RECORDS_NAMED = 5

/** Whether to digest every value. Where that is dear and no rule asks, the count and the dates stand in for it. */
function digestsContents({ kind, date, changesWithin }: DatasetPlan): boolean {
  const isDear = kind === "notes" || (date !== undefined && (kind === "postgres" || kind === "mysql"))
  return changesWithin !== undefined || !isDear
}

const comparedIn = new WeakMap<Plan, ReadonlySet<string>>()

/** The datasets that are held against another, on either side. */
function comparedDatasets(plan: Plan): ReadonlySet<string> {
  const known = Object.keys(plan.datasets)
  const names =
    comparedIn.get(plan) ??
    new Set(
      Object.values(plan.datasets).flatMap((dataset) => {
        const others = [
          dataset.mirrors ?? [],
          referencesOf(dataset, known).map((each) => each.dataset),
        ].flat()
        return others.length ? [dataset.name, ...others] : []
      }),
    )
  comparedIn.set(plan, names)
  return names
}

/** Counting notes by a property needs neither their bodies nor their other properties. */
function wantsOf(plan: Plan, dataset: DatasetPlan): (column: string) => boolean {
  if (digestsContents(dataset) || dataset.rows.minAdded || comparedDatasets(plan).has(dataset.name))
    return () => true
  const used = [...Object.keys(dataset.where), dataset.date ?? []].flat()
  return (column) => used.some((name) => isSameName(name, column))
}

function ageFacts(
  { rows, dates }: Tally,
  modifiedAt: Instant | undefined,
  now: Instant,
): AgeFacts | undefined {
  if (!dates)
    return modifiedAt === undefined ? undefined : { from: "file", newest: Math.min(modifiedAt, now) }
  const { oldest, newest, usable, example, assumed } = dates
  return { from: "column", oldest, newest, undatedRows: rows - usable, example, assumed }
}

export async function unreadOf(dataset: Dataset): Promise<UnreadRecords | undefined> {
  const { count, records } = await dataset.unread()
  const named = records.slice(0, RECORDS_NAMED).map(({ place, cause }) => `${place} (${cause})`)
  return count ? { count, named } : undefined
}

async function lookOver(dataset: Dataset, now: Instant): Promise<Look> {
  const { plan, columns, modifiedAt, changedBy, isSchemaless, warnings } = dataset
  const tally = await dataset.tally(now)
  const contents = digestsContents(plan)
    ? await dataset.shelves([])
    : [tally.rows, tally.dates?.oldest, tally.dates?.newest, modifiedAt]
  return {
    rows: tally.rows,
    age: ageFacts(tally, modifiedAt, now),
    digest: shortHash(JSON.stringify(contents)),
    changedBy: modifiedAt ?? changedBy,
    columns: columns.map(({ name, native }) => ({ name, type: native })),
    isSchemaless,
    unread: await unreadOf(dataset),
    warnings: warnings?.slice(0, RECORDS_NAMED),
  }
}

/** Counts, dates and digests one dataset. Throws when it cannot be read. */
export function lookAt(reading: Reading, plan: DatasetPlan): Promise<Look> {
  return step(reading, timeoutOf(plan), (context) =>
    withDatasets(
      [plan],
      context,
      ([dataset]) => lookOver(dataset, reading.clock()),
      wantsOf(reading.plan, plan),
    ),
  )
}
