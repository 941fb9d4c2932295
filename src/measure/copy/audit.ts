import type { Cell } from "../../core/column.ts"
import { type Difference, type DifferenceKind, redacted, spellKey } from "../../core/comparison.ts"
import type { Instant } from "../../core/time.ts"
import { counted, listed, shortened } from "../../core/words.ts"
import { compare, countDifferences } from "../../datasets/compare/compare.ts"
import { type Dataset, datasetOf } from "../../datasets/dataset.ts"
import type { Context } from "../../datasets/port.ts"
import { EXAMPLES_NAMED } from "../../datasets/targets/port.ts"
import type { Taken } from "./source.ts"

const LONGEST_EXAMPLE = 60

const quoted = (cell: Cell): string => (cell === null ? "nothing" : `"${shortened(cell, LONGEST_EXAMPLE)}"`)
const keyOf = ({ key }: Difference): string => shortened(spellKey(key), LONGEST_EXAMPLE)

function damageTo(difference: Difference): string {
  const [change] = difference.changes
  if (!change)
    return `${quoted(keyOf(difference))} would ${difference.kind === "extra" ? "appear" : "not be found again"}`
  return `in row ${keyOf(difference)}, the ${change.column} ${quoted(change.source)} would become ${quoted(change.copy)}`
}

/** Holds what was staged against what was read, as a mirror would be. Resolves to the reasons not to publish it. */
export async function auditStaged(
  { rows, key }: Taken,
  staged: Dataset,
  now: Instant,
  context: Context,
): Promise<string[]> {
  const source = datasetOf({ ...rows.plan, key, where: {} }, rows, context)
  const { name, tolerance, timePrecision } = staged.plan
  const rules = { compare: "values", ignore: [], columns: {}, tolerance, timePrecision } as const
  const first: Record<DifferenceKind, Difference[]> = {
    missing: [],
    extra: [],
    changed: [],
    duplicated: [],
    keyless: [],
  }
  let keyless = 0
  const counts = await countDifferences(await compare([source, staged], context, { rules, now }), (batch) => {
    for (const difference of batch) {
      if (difference.kind === "keyless") keyless += difference.inSource
      if (first[difference.kind].length < EXAMPLES_NAMED)
        first[difference.kind].push(redacted(difference, context.redact))
    }
  })

  const [damaged] = [...first.changed, ...first.missing, ...first.extra]
  const twice = listed(first.duplicated.map(keyOf))
  return [
    counts.duplicated > 0 &&
      `${source.plan.name} has ${counted(counts.duplicated, "duplicate key")}, such as ${twice}`,
    keyless > 0 && `${source.plan.name} has ${counted(keyless, "row")} without a key`,
    damaged &&
      `${name} cannot hold ${counted(counts.changed + Math.max(counts.missing, counts.extra), "row")} exactly: ${damageTo(damaged)}`,
  ].filter((reason) => typeof reason === "string")
}
