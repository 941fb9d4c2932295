import type { Cell } from "../../core/column.ts"
import {
  type Change,
  type Difference,
  type DifferenceCounts,
  noDifferences,
  weightOf,
} from "../../core/comparison.ts"
import type { Equality } from "../../core/equality.ts"
import { type Both, mapBoth, type Pairing, pairColumns, type Shape } from "../../core/pairing.ts"
import type { ComparisonRules } from "../../core/plan/dataset.ts"
import type { Instant } from "../../core/time.ts"
import { counted } from "../../core/words.ts"
import type { Dataset } from "../dataset.ts"
import type { Column, Context } from "../port.ts"
import { absentColumn } from "../table.ts"
import { rowsIn } from "./buckets.ts"
import { equalitiesOf } from "./equalities.ts"
import { findMismatches, type Mismatch } from "./join.ts"
import { layoutsOf, suspectsAmong } from "./layout.ts"
import { isMatchedByMeaning, meet, together } from "./meet.ts"

export interface CompareOptions {
  readonly rules: ComparisonRules
  readonly now: Instant
  /** `share` runs from 0 to 1 within each step. */
  onProgress?(step: string, share?: number): void
}

export interface Comparison {
  readonly rows: Both<number>
  /** Undefined when only the counts were compared. */
  readonly pairing?: Pairing<Column>
  /** A key of the source, as its `Difference`s spell it; none where the copy's rows cannot be traced to it. */
  readonly sourceKey: readonly string[]
  /** In the order of their keys. It can be read once. */
  readonly differences: AsyncIterable<readonly Difference[]>
}

/** Reads a comparison to its end, showing each batch of differences to `see`. */
export async function countDifferences(
  { differences, pairing }: Comparison,
  see?: (batch: readonly Difference[]) => unknown,
): Promise<DifferenceCounts> {
  const counts = noDifferences()
  const isKeyed = Boolean(pairing?.keys.length)
  for await (const batch of differences) {
    for (const difference of batch) counts[difference.kind] += weightOf(difference, isKeyed)
    await see?.(batch)
  }
  return counts
}

async function* only(...differences: Difference[]): AsyncIterable<readonly Difference[]> {
  yield differences
}

async function compareCounts(datasets: Both<Dataset>): Promise<Comparison> {
  const rows = await together(mapBoth(datasets, (dataset) => dataset.count()))
  const [inSource, inCopy] = rows
  const kind = inSource > inCopy ? "missing" : "extra"
  const differences = inSource === inCopy ? only() : only({ kind, key: [], inSource, inCopy, changes: [] })
  return { rows, sourceKey: [], differences }
}

/** A side with no rows may have no columns either. It lacks none that the other has. */
function shapesOf(datasets: Both<Dataset>, rules: ComparisonRules): Both<Shape<Column>> {
  const named = datasets.flatMap(({ plan, columns }) => [...plan.key, ...columns.map(({ name }) => name)])
  const every = [...new Set([...named, ...Object.entries(rules.columns).flat()])].map(absentColumn)
  return mapBoth(datasets, ({ plan, columns }) => ({
    name: plan.name,
    key: plan.key,
    columns: columns.length ? columns : every.map((column) => ({ ...column })),
  }))
}

/** The keys of the records that a side could not read. Their rows on the other side are neither extra nor missing. */
async function unreadKeys(dataset: Dataset, key: readonly Column[]): Promise<Set<string>> {
  const known = (await dataset.unread()).records.flatMap((record) => (record.key ? [record.key] : []))
  return new Set(known.map((cells) => JSON.stringify(key.map(({ name }) => cells[name]))))
}

interface Judge {
  readonly isWholeRow: boolean
  readonly values: readonly { readonly name: string; readonly equality?: Equality }[]
  readonly unread: Both<ReadonlySet<string>>
}

function differencesIn(mismatch: Mismatch, { isWholeRow, values, unread }: Judge): Difference[] {
  const [key, inSource, inCopy] = mismatch
  const found = (kind: Difference["kind"], changes: Change[] = []): Difference[] => [
    { kind, key, inSource, inCopy, changes },
  ]
  if (isWholeRow) return found(inSource > inCopy ? "missing" : "extra")
  if (key.some((cell) => !cell)) return found("keyless")
  if (inSource === 1 && inCopy === 1) {
    const changes: Change[] = []
    values.forEach(({ name, equality }, index) => {
      const [source, copy] = [mismatch[3 + 2 * index], mismatch[4 + 2 * index]] as [Cell, Cell]
      if (source !== copy && !equality?.equal(source, copy)) changes.push({ column: name, source, copy })
    })
    return changes.length ? found("changed", changes) : []
  }
  const lacks = (side: 0 | 1, rows: number): boolean => rows === 0 && !unread[side].has(JSON.stringify(key))
  return [
    ...(lacks(1, inCopy) ? found("missing") : []),
    ...(lacks(0, inSource) ? found("extra") : []),
    ...(inSource > 1 || inCopy > 1 ? found("duplicated") : []),
  ]
}

/**
 * Compares a source with its copy in two passes: a digest of each bucket of keys, and then the rows of the
 * buckets that differ. Digests only ever clear rows. What is left is judged here, by meaning, whatever the engines.
 */
export async function compare(
  datasets: Both<Dataset>,
  context: Context,
  { rules, now, onProgress = () => {} }: CompareOptions,
): Promise<Comparison> {
  if (rules.compare === "count" || datasets.every(({ columns }) => !columns.length))
    return compareCounts(datasets)
  const pairing = pairColumns(shapesOf(datasets, rules), rules)
  const layouts = layoutsOf(datasets, pairing)
  const { isWholeRow } = layouts[0]
  const [keys, values] = isWholeRow ? [pairing.values, []] : [pairing.keys, pairing.values]
  const sourceKey = isWholeRow || keys.some(isMatchedByMeaning) ? [] : keys.map(([{ name }]) => name)

  let read = 0
  const onRead = (count: number): void => {
    read += count
    onProgress(`Reading: ${counted(read, "row")}`)
  }
  const sides = await together(mapBoth(datasets, (dataset, side) => dataset.side(layouts[side], onRead)))
  onProgress("Taking digests")
  const digests = await together(mapBoth(sides, (side) => side.digests()))
  const rows = mapBoth(digests, rowsIn)
  const suspects = suspectsAmong(digests)
  if (suspects.rows === 0) return { rows, pairing, sourceKey, differences: only() }

  const equalityFor = equalitiesOf(datasets, rules, now)
  const respellings: (Equality | undefined)[] = []
  for (const pair of keys) {
    respellings.push(isWholeRow || isMatchedByMeaning(pair) ? await equalityFor(pair, [[], []]) : undefined)
  }
  let fetched = 0
  const onRows = (count: number): void => {
    fetched += count
    onProgress("Fetching the rows that may differ", fetched / suspects.rows)
  }
  onRows(0)
  const plan = {
    keys: keys.length,
    values: values.length,
    isWholeRow,
    buckets: suspects.buckets,
    respellings,
    onRows,
  }
  const meeting = await meet(sides, plan, context)
  onProgress("Matching keys")
  const mismatches = await findMismatches(await context.duckdb(), meeting, context.signal)

  const judged: Judge["values"][number][] = []
  for (const [index, pair] of values.entries()) {
    const inQuestion = await mismatches.valuesOf(String(meeting.values[index]))
    judged.push({
      name: pair[0].name,
      equality: inQuestion[0].length ? await equalityFor(pair, inQuestion) : undefined,
    })
  }
  const unread = await together(
    mapBoth(datasets, (dataset, side) =>
      unreadKeys(
        dataset,
        keys.map((pair) => pair[side]),
      ),
    ),
  )

  async function* differences(): AsyncIterable<readonly Difference[]> {
    let done = 0
    for await (const batch of mismatches.all()) {
      done += batch.length
      onProgress("Comparing values", done / mismatches.count)
      yield batch.flatMap((mismatch) => differencesIn(mismatch, { isWholeRow, values: judged, unread }))
    }
  }
  return { rows, pairing, sourceKey, differences: differences() }
}
