import type { Row } from "../core/column.ts"
import {
  type Change,
  DIFFERENCE_KINDS,
  type Difference,
  type DifferenceCounts,
  type DifferenceKind,
  noDifferences,
  redacted,
  spellKey,
} from "../core/comparison.ts"
import { spellUnread } from "../core/observation.ts"
import { type Both, mapBoth } from "../core/pairing.ts"
import type { ComparisonRules, DatasetPlan } from "../core/plan/dataset.ts"
import type { Redact } from "../core/redaction.ts"
import {
  type CompareOptions,
  type Comparison,
  compare,
  countDifferences,
} from "../datasets/compare/compare.ts"
import type { Dataset } from "../datasets/dataset.ts"
import { withDatasets } from "../datasets/open.ts"
import type { Setting } from "../project.ts"
import { doubtsOf } from "./look.ts"
import { reading, step, timeoutOf } from "./reading.ts"

export interface Sample {
  readonly kind: DifferenceKind
  /** The parts of a composite key are joined by a comma and a space. */
  readonly key: string
  readonly keyParts: Row
  /** How many rows of each side have the key. */
  readonly inA: number
  readonly inB: number
  readonly changes: readonly {
    readonly column: string
    readonly a: Change["source"]
    readonly b: Change["copy"]
  }[]
}

export interface DiffSide {
  readonly name: string
  readonly rows: number
  /** Records that could not be read, and so were not compared. */
  readonly unread: number
  /** Columns that the other side lacks. */
  readonly unshared: readonly string[]
}

export interface DiffReport extends DifferenceCounts {
  readonly a: DiffSide
  readonly b: DiffSide
  /** Empty when whole rows, or only counts, were compared. */
  readonly key: readonly string[]
  /** The other columns that were compared. */
  readonly columns: readonly string[]
  readonly compare: ComparisonRules["compare"]
  readonly tolerance: number | null
  readonly timePrecision: ComparisonRules["timePrecision"] | null
  /** The first few of each kind, in the order of their keys. */
  readonly samples: readonly Sample[]
  readonly warnings: readonly string[]
}

export interface DiffOptions extends Pick<CompareOptions, "onProgress"> {
  /** Default: those of whichever side mirrors the other; else B's. */
  readonly rules?: Partial<ComparisonRules>
  /** Of each kind. Default: 50. */
  readonly samples?: number
  readonly signal?: AbortSignal
  /** Is shown every difference, a batch at a time. */
  onDifferences?(batch: readonly Sample[]): unknown
}

function sampleOf(difference: Difference, redact: Redact): Sample {
  const { kind, key: keyParts, inSource, inCopy, changes } = redacted(difference, redact)
  return {
    kind,
    key: spellKey(keyParts),
    keyParts,
    inA: inSource,
    inB: inCopy,
    changes: changes.map(({ column, source, copy }) => ({ column, a: source, b: copy })),
  }
}

function rulesOf([a, b]: Both<DatasetPlan>, given: Partial<ComparisonRules> = {}): ComparisonRules {
  const { compare, ignore, columns, tolerance, timePrecision } = a.mirrors === b.name ? a : b
  return { compare, ignore, columns, tolerance, timePrecision, ...given }
}

async function reportOn(
  datasets: Both<Dataset>,
  comparison: Comparison,
  rules: ComparisonRules,
  { samples: most = 50, onDifferences }: DiffOptions,
  redact: Redact,
): Promise<DiffReport> {
  const samples: Sample[] = []
  const kept = noDifferences()
  const counts = await countDifferences(comparison, (batch) => {
    for (const difference of batch)
      if (kept[difference.kind]++ < most) samples.push(sampleOf(difference, redact))
    return onDifferences?.(batch.map((difference) => sampleOf(difference, redact)))
  })

  const { pairing, rows } = comparison
  const doubts = await Promise.all(mapBoth(datasets, (dataset) => doubtsOf(dataset, redact)))
  const [a, b] = mapBoth(datasets, ({ plan }, side) => ({
    name: plan.name,
    rows: rows[side],
    unread: doubts[side].unread?.count ?? 0,
    unshared: pairing?.unshared[side] ?? [],
  }))
  return {
    ...counts,
    a,
    b,
    key: pairing?.keys.map(([{ name }]) => name) ?? [],
    columns: pairing?.values.map(([{ name }]) => name) ?? [],
    compare: rules.compare,
    tolerance: rules.tolerance ?? null,
    timePrecision: rules.timePrecision ?? null,
    samples: DIFFERENCE_KINDS.flatMap((kind) => samples.filter((sample) => sample.kind === kind)),
    warnings: doubts.flatMap(({ unread, warnings }, side) => [
      ...(unread ? [`In ${datasets[side]?.plan.name}, ${spellUnread(unread)}.`] : []),
      ...warnings,
    ]),
  }
}

/** Compares A, the source, with B. Only opening them is held to their `timeout`: the rest takes as long as it needs. */
export function diffDatasets(
  setting: Setting,
  plans: Both<DatasetPlan>,
  options: DiffOptions = {},
): Promise<DiffReport> {
  const { onProgress, signal } = options
  const rules = rulesOf(plans, options.rules)
  return reading(setting, signal, async (within) => {
    for (const plan of plans) {
      onProgress?.(`Opening ${plan.name}`)
      await step(within, timeoutOf(plan), (context) => withDatasets([plan], context, async () => {}))
    }
    return step(within, undefined, (context) =>
      withDatasets(plans, context, async (datasets) => {
        const comparison = await compare(datasets, context, { rules, now: setting.clock(), onProgress })
        return reportOn(datasets, comparison, rules, options, within.redact)
      }),
    )
  })
}
