import type { DatasetPlan } from "../core/plan/dataset.ts"
import { type Dataset, datasetOf } from "./dataset.ts"
import { loadKind } from "./kinds.ts"
import type { Context, Provenance, Relation, Source } from "./port.ts"

/** A dataset's source, read once per session. */
interface Opened {
  source: Relation & Provenance
}

type Wants = (column: string) => boolean

async function queryable(source: Source, context: Context, wants: Wants): Promise<Opened["source"]> {
  if ("engine" in source) return source
  const relation = await (await context.duckdb()).load(source, context.signal, wants)
  return Object.assign(source, relation)
}

function openOnce(plan: DatasetPlan, context: Context, wants: Wants): Promise<Opened> {
  return context.shared(`dataset ${JSON.stringify(plan)}`, async () => {
    const kind = await loadKind(plan.kind)
    return { source: await queryable(await kind.open(plan, { ...context, wants }), context, wants) }
  })
}

/**
 * Opens the datasets for `work`, which starts again if one of them has to be read more carefully.
 * A session reads each dataset once, so the first call's `wants` must cover the later ones.
 */
export async function withDatasets<const Plans extends readonly DatasetPlan[], Result>(
  plans: Plans,
  context: Context,
  work: (datasets: { [Index in keyof Plans]: Dataset }) => Promise<Result>,
  wants: Wants = () => true,
): Promise<Result> {
  const opened: (readonly [DatasetPlan, Opened | Dataset])[] = []
  for (const plan of plans) {
    const far = plan.via && (await (await import("./via/remote.ts")).remoteDataset(plan.via, plan, context))
    opened.push([plan, far || (await openOnce(plan, context, wants))])
  }

  const recover = async (error: unknown): Promise<boolean> => {
    for (const [, entry] of opened) {
      if (!("source" in entry)) continue // A far side recovers by itself.
      const careful = await entry.source.recover?.(error)
      if (!careful) continue
      entry.source = Object.assign(await queryable(careful, context, wants), { recover: undefined })
      return true
    }
    return false
  }

  for (;;) {
    try {
      const datasets = opened.map(([plan, entry]) =>
        "source" in entry ? datasetOf(plan, entry.source, context) : entry,
      )
      return await work(datasets as { [Index in keyof Plans]: Dataset })
    } catch (error) {
      if (context.signal.aborted || !(await recover(error))) throw error
    }
  }
}

/** See `Kind.fingerprint`. Trouble is left for the opening to name. */
export function fingerprintOf(plan: DatasetPlan, context: Context): Promise<string | undefined> {
  return context.shared(`fingerprint ${JSON.stringify(plan)}`, async () => {
    if (plan.via) return undefined
    return (await loadKind(plan.kind)).fingerprint?.(plan, context).catch(() => undefined)
  })
}
