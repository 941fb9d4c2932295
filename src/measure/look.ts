import type { AgeFacts } from "../core/age.ts"
import { isSameName } from "../core/column.ts"
import { shortHash } from "../core/hash.ts"
import type { Look, UnreadRecords } from "../core/observation.ts"
import { type DatasetPlan, neighboursOf } from "../core/plan/dataset.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { Redact } from "../core/redaction.ts"
import type { Instant } from "../core/time.ts"
import type { Dataset } from "../datasets/dataset.ts"
import type { Tally } from "../datasets/dates.ts"
import { withDatasets } from "../datasets/open.ts"
import { type Reading, step, timeoutOf } from "./reading.ts"

const RECORDS_NAMED = 5

/** Up to this many rows, digesting every value costs too little to ask whether it is needed. */
const FEW_ROWS = 200_000

/** Whether a rule, or its age, depends on seeing every change. */
function needsDigest(
  { changesWithin, maxAge, date }: DatasetPlan,
  { modifiedAt, changedBy }: Dataset,
): boolean {
  const isAgedByContents = date === undefined && modifiedAt === undefined
  return (
    changesWithin !== undefined || (isAgedByContents && (maxAge !== undefined || changedBy === undefined))
  )
}

/** Notes would have to be read whole, and a server has better things to do. */
function isCheapToDigest({ kind }: DatasetPlan, rows: number): boolean {
  return rows <= FEW_ROWS && kind !== "notes" && kind !== "postgres" && kind !== "mysql"
}

const comparedIn = new WeakMap<Plan, ReadonlySet<string>>()

/** The datasets that are held against another, on either side. */
function comparedDatasets(plan: Plan): ReadonlySet<string> {
  const names =
    comparedIn.get(plan) ??
    new Set(
      Object.values(plan.datasets).flatMap((dataset) => {
        const others = neighboursOf(plan, dataset)
        return others.length ? [dataset.name, ...others] : []
      }),
    )
  comparedIn.set(plan, names)
  return names
}

/** Counting notes by a property needs neither their bodies nor their other properties. */
function wantsOf(plan: Plan, dataset: DatasetPlan): (column: string) => boolean {
  const { kind, name, changesWithin, rows } = dataset
  if (kind !== "notes" || changesWithin || rows.minAdded || comparedDatasets(plan).has(name))
    return () => true
  const used = [...Object.keys(dataset.where), dataset.date ?? []].flat()
  return (column) => used.some((each) => isSameName(each, column))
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

/** What was left out, or read with a doubt. Ask after its rows have been scanned. */
export async function doubtsOf(
  dataset: Dataset,
  redact: Redact,
): Promise<{ unread?: UnreadRecords; warnings: string[] }> {
  const { count, records } = await dataset.unread()
  const named = records.slice(0, RECORDS_NAMED).map(({ place, cause }) => redact(`${place} (${cause})`))
  return { unread: count ? { count, named } : undefined, warnings: (dataset.warnings ?? []).map(redact) }
}

async function lookOver(dataset: Dataset, now: Instant, redact: Redact): Promise<Look> {
  const { plan, columns, modifiedAt, isSchemaless } = dataset
  const changedBy = modifiedAt ?? dataset.changedBy
  const tally = await dataset.tally(now)
  const { rows, dates } = tally
  const isDigested = needsDigest(plan, dataset) || isCheapToDigest(plan, rows)
  // Otherwise its size, its dates and its file's time stand in for its contents.
  const contents = isDigested ? await dataset.shelves([]) : [rows, dates?.oldest, dates?.newest, changedBy]
  const age = ageFacts(tally, modifiedAt, now)
  return {
    rows,
    age: age?.example ? { ...age, example: redact(age.example) } : age,
    digest: shortHash(JSON.stringify(contents)),
    changedBy,
    columns: columns.map(({ name, native }) => ({ name, type: native })),
    isSchemaless,
    ...(await doubtsOf(dataset, redact)),
  }
}

/** Counts, dates and digests one dataset. Throws when it cannot be read. */
export function lookAt(reading: Reading, plan: DatasetPlan): Promise<Look> {
  return step(reading, timeoutOf(plan), (context) =>
    withDatasets(
      [plan],
      context,
      ([dataset]) => lookOver(dataset, reading.clock(), reading.redact),
      wantsOf(reading.plan, plan),
    ),
  )
}
