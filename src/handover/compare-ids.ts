import { StopgapError } from "../core/errors.ts"
import { samePerson } from "../core/handover/facts.ts"
import { naturally } from "../core/handover/ids.ts"
import { type Accepted, type Fault, type IdComparison, isLossAccepted } from "../core/handover/state.ts"
import { FaultTally } from "../core/handover/tally.ts"
import { named } from "../core/names.ts"
import type { ComparisonRules } from "../core/plan/dataset.ts"
import { FACTS, type HandoverPlan } from "../core/plan/handover.ts"
import { listed } from "../core/words.ts"
import { compare } from "../datasets/compare/compare.ts"
import { type Dataset, datasetOf } from "../datasets/dataset.ts"
import type { Context } from "../datasets/port.ts"
import { literal } from "../datasets/sql.ts"
import { type Reading, step } from "../measure/reading.ts"
import type { Side, Sides } from "./sides.ts"

const EXACTLY: ComparisonRules = { compare: "values", ignore: [], columns: {} }
const NEW_IDS_NAMED = 3

export interface Compared {
  readonly comparison: IdComparison
  /** Those of the accepted reopenings that are still open. */
  readonly stillReopened: readonly string[]
}

/** A comparison that cannot fail proves nothing, so a registry with no ids, or none that counts as closed, is refused. */
async function countIds(
  { from, closed }: HandoverPlan,
  old: Side,
  context: Context,
): Promise<[ids: number, closed: number]> {
  const [row = []] = await (await context.duckdb()).all(
    `SELECT count(old_id), count(old_id) FILTER (state = 'closed'), count(*) FILTER (is_dated) FROM ${old.table}`,
    context.signal,
  )
  const [ids = 0, closedIds = 0, dated = 0] = row.map(Number)
  if (ids === 0) throw new StopgapError(`${from.dataset} holds no ids.`, "Check the dataset, and from.id.")
  if (closedIds > 0 || dated === 0) return [ids, closedIds]
  throw new StopgapError(
    `${from.dataset} has closing dates, but no state that is listed under closed (${closed.join(", ")}).`,
    `Add the values of ${from.state} that mean closed.`,
  )
}

/** Says which new records a fault is about. */
async function withNewIds(
  fault: Fault | undefined,
  side: Side,
  context: Context,
): Promise<Fault | undefined> {
  if (!fault) return undefined
  const rows = await (await context.duckdb()).all(
    `SELECT old_id, to_json(list(new_id))::VARCHAR FROM ${side.table}
      WHERE old_id IN (${fault.ids.map(({ id }) => literal(id))}) GROUP BY old_id`,
    context.signal,
  )
  const spelled = new Map(
    rows.map(([id, ids]) => [id, listed(JSON.parse(String(ids)).sort(naturally), NEW_IDS_NAMED)]),
  )
  return { ...fault, ids: fault.ids.map(({ id, detail }) => ({ id, detail: detail ?? spelled.get(id) })) }
}

/** Asks the new system about every old id. It is the comparison of two datasets, of which one direction is judged. */
export function compareIds(
  within: Reading,
  handover: HandoverPlan,
  sides: Sides,
  accepted: Accepted,
): Promise<Compared> {
  const isRetired = handover.retirement !== undefined
  const absent = FACTS.filter((fact) => !sides.new.facts.includes(fact))
  const compared = sides.old.facts.filter(
    (fact) => (fact === "state" || !isRetired) && !(absent.includes(fact) && isLossAccepted(accepted, fact)),
  )
  return step(within, undefined, async (context) => {
    const duckdb = await context.duckdb()
    const plan = {
      ...named("dataset", within.plan.datasets, handover.to.dataset),
      key: ["old_id"],
      where: {},
    }
    const datasetFor = async ({ table }: Side): Promise<Dataset> =>
      datasetOf(
        plan,
        await duckdb.relation(`(SELECT ${["old_id", ...compared]} FROM ${table})`, context.signal),
        context,
      )

    const [ids, closed] = await countIds(handover, sides.old, context)
    const tally = new FaultTally({
      oldDating: await sides.old.dating(context),
      newDating: await sides.new.dating(context),
      isSamePerson: samePerson(handover.people),
      mayReopen: new Set(isRetired ? accepted.reopened : []),
      absent,
      isRetired,
      redact: within.redact,
    })
    const datasets = [await datasetFor(sides.old), await datasetFor(sides.new)] as const
    const rules = compared.length ? EXACTLY : { ...EXACTLY, compare: "keys" as const }
    const { differences } = await compare(datasets, context, { rules, now: within.clock() })
    for await (const batch of differences) for (const difference of batch) tally.add(difference)

    const { faults, ...counts } = tally.result()
    const ambiguous = await withNewIds(faults.ambiguous, sides.new, context)
    const reopened = await withNewIds(faults.reopened, sides.new, context)
    const comparison = { ids, closed, ...counts, absent, faults: { ...faults, ambiguous, reopened } }
    return { comparison, stillReopened: tally.stillReopened }
  })
}
