import type { Row } from "../../core/column.ts"
import { type Equality, equalityOf } from "../../core/equality.ts"
import { StopgapError } from "../../core/errors.ts"
import { type Both, mapBoth } from "../../core/pairing.ts"
import type { ComparisonRules } from "../../core/plan/dataset.ts"
import type { Instant } from "../../core/time.ts"
import type { Dataset } from "../dataset.ts"
import { dateOptionsOf } from "../dates.ts"
import type { Column } from "../port.ts"
import { collect } from "../sql.ts"

const SAMPLE_ROWS = 2000
const MOST_DISTINCT_VALUES = 200_000

/** Finds out how a pair of columns compares. `inQuestion` are values of each side that are about to be judged. */
export type Equalities = (pair: Both<Column>, inQuestion: Both<readonly Row[]>) => Promise<Equality>

async function manyOf(batches: AsyncIterable<readonly Row[]>): Promise<Row[]> {
  const rows: Row[] = []
  for await (const batch of batches) if (rows.push(...batch) >= MOST_DISTINCT_VALUES) break
  return rows
}

export function equalitiesOf(datasets: Both<Dataset>, rules: ComparisonRules, now: Instant): Equalities {
  return async (pair, inQuestion) => {
    const judgedBy = async (read: (dataset: Dataset, name: string) => Promise<Row[]>): Promise<Equality> => {
      const samples = await Promise.all(mapBoth(datasets, (dataset, side) => read(dataset, pair[side].name)))
      const specimens = mapBoth(pair, (column, side) => {
        const { plan, decimal } = datasets[side]
        const cells = new Set([...inQuestion[side], ...(samples[side] ?? [])].flat())
        const options = { ...dateOptionsOf(plan, column, now), decimal: plan.decimal ?? decimal }
        return { type: column.type, texts: [...cells].filter((cell) => cell !== null), options }
      })
      return equalityOf(specimens, rules)
    }
    try {
      return await judgedBy((dataset, name) => collect(dataset.rows({ columns: [name], limit: SAMPLE_ROWS })))
    } catch (error) {
      if (!(error instanceof StopgapError)) throw error
      // The first rows may all fall on days up to the 12th. The whole column may still settle it.
      return judgedBy((dataset, name) => manyOf(dataset.distinct(name)))
    }
  }
}
