import type { Row } from "../../core/column.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { Redact } from "../../core/redaction.ts"
import type { Layout, Side } from "../compare/side.ts"
import type { Dataset } from "../dataset.ts"
import { withDatasets } from "../open.ts"
import type { Context } from "../port.ts"
import type { Listings, Part, Questions } from "./exchange.ts"

/** Large enough that the round trips do not show. */
const PART_CHARACTERS = 2 ** 20

/** A side may have had to move its rows, so it is kept from its digests until its rows are asked for. */
export type Sides = Map<string, Side>

function answersOf(dataset: Dataset, sides: Sides, context: Context): Questions & Listings {
  const { plan, columns, uniqueKeys, hashesIn, modifiedAt, changedBy, isSchemaless, decimal } = dataset
  const redact = context.secrets.redactor()
  const warnings = dataset.warnings?.map(redact)
  const nameOf = (layout: Layout): string => JSON.stringify([plan, layout])
  return {
    ...dataset,
    describe: async () => ({
      columns,
      uniqueKeys,
      hashesIn,
      modifiedAt,
      changedBy,
      warnings,
      isSchemaless,
      decimal,
    }),
    async tally(now) {
      const { rows, dates } = await dataset.tally(now)
      return { rows, dates: dates?.example ? { ...dates, example: redact(dates.example) } : dates }
    },
    async digests(layout) {
      const side = await dataset.side(layout)
      sides.set(nameOf(layout), side)
      return side.digests()
    },
    async *suspects(layout, buckets) {
      yield* (sides.get(nameOf(layout)) ?? (await dataset.side(layout))).rows(buckets ?? undefined)
    },
  }
}

function partOf(rows: readonly Row[], isLast: boolean, redact: Redact): Part {
  // Secrets are rare, so the cells are gone through only if all of them together hold one.
  const whole = JSON.stringify(rows)
  const cells = redact(whole) === whole ? [] : [...new Set(rows.flat())].filter((cell) => cell !== null)
  const masks = cells.map((cell) => [cell, redact(cell)] as const).filter(([cell, shown]) => cell !== shown)
  return { rows, masks, isLast }
}

async function* inParts(batches: AsyncIterable<readonly Row[]>, redact: Redact): AsyncGenerator<Part> {
  let [rows, characters] = [[] as Row[], 0]
  for await (const batch of batches) {
    for (const row of batch) {
      rows.push(row)
      for (const cell of row) characters += 4 + (cell?.length ?? 0)
      if (characters < PART_CHARACTERS) continue
      yield partOf(rows, false, redact)
      ;[rows, characters] = [[], 0]
    }
  }
  yield partOf(rows, true, redact)
}

export interface Call<Name> {
  readonly plan: DatasetPlan
  readonly name: Name
  readonly args: readonly unknown[]
}

export function answer(
  { plan, name, args }: Call<keyof Questions>,
  sides: Sides,
  context: Context,
): Promise<unknown> {
  return withDatasets([plan], context, ([dataset]) =>
    Reflect.apply(answersOf(dataset, sides, context)[name], undefined, args),
  )
}

export async function* listing(
  { plan, name, args }: Call<keyof Listings>,
  sides: Sides,
  context: Context,
): AsyncGenerator<Part> {
  // A source that has to be read more carefully shows it before its first row.
  const [first, rest] = await withDatasets([plan], context, async ([dataset]) => {
    const batches = Reflect.apply(answersOf(dataset, sides, context)[name], undefined, args)
    const parts = inParts(batches, context.secrets.redactor())
    return [await parts.next(), parts] as const
  })
  try {
    if (!first.done) yield first.value
    yield* rest
  } finally {
    await rest.return(undefined)
  }
}
