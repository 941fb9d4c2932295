import { judgeCopy, type Refusal } from "../../core/copy.ts"
import { named } from "../../core/names.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { baselineAround, NO_BASELINE } from "../../core/volume.ts"
import { withDatasets } from "../../datasets/open.ts"
import type { Context } from "../../datasets/port.ts"
import type { Target } from "../../datasets/targets/port.ts"
import { loadTarget } from "../../datasets/targets.ts"
import type { Project } from "../../project.ts"
import { reading, step, timeoutOf } from "../reading.ts"
import { statesOf } from "../states.ts"
import { auditStaged } from "./audit.ts"
import { amend, type CopyMemory, notePublished, recall } from "./memory.ts"
import { carryOver, type Taken, takeSource } from "./source.ts"

export interface CopyRequest {
  readonly from: string
  readonly to: string
  readonly signal: AbortSignal
  /** The project's store is a stand-in, which knows neither the target's usual size nor what was accepted. */
  readonly isStoreAway?: boolean
  /** Called at the last moment at which throwing leaves the target as it was. */
  confirm(): Promise<void>
}

export interface Published {
  /** `changed` is known for a table only. */
  readonly counts: {
    readonly rows: number
    readonly added: number
    readonly changed?: number
    readonly deleted: number
  }
  /** The source's columns that the table lacks. */
  readonly leftOut: readonly string[]
  /** Says which records could not be read, if any. */
  readonly unread?: string
}

interface Copying extends Pick<CopyRequest, "confirm" | "isStoreAway"> {
  readonly project: Project
  readonly source: DatasetPlan
  readonly target: DatasetPlan
  readonly memory: CopyMemory
}

async function write(
  copying: Copying,
  taken: Taken,
  into: Target,
  context: Context,
): Promise<Published | Refusal> {
  const { project, source, target, memory, confirm, isStoreAway } = copying
  const isAccountedFor = await carryOver(taken, into, context)
  const isOwn = into.isNew || Boolean(memory.isOwn)
  const staged = await into.stage(taken.rows, { key: taken.key, mayGrow: isOwn })
  const reasons = await staged.readBack((dataset) => auditStaged(taken, dataset, project.clock(), context))
  if (reasons.length) return { reasons }

  const { baseline = NO_BASELINE } = (await statesOf(project, [target])).get(target.name) ?? {}
  // Noted first, because a crash may come between publishing and the next write.
  const columns = taken.isSchemaless ? taken.rows.columns.map(({ name }) => name) : undefined
  if (into.isNew || columns) await amend(project, target, () => ({ isOwn, columns }))

  const unread = taken.unread?.clause
  const impact = await staged.impact()
  const circumstances = {
    source,
    target,
    baseline: isStoreAway ? baselineAround(impact.before) : baseline,
    accepted: memory.accepted,
    unread: isAccountedFor ? undefined : unread,
  }
  const refusal = judgeCopy(impact, circumstances)
  if (refusal) return refusal
  const changed = await staged.publish(confirm)
  const { before, after, deleted } = impact
  return {
    counts: { rows: after, added: after - (before - deleted), changed, deleted },
    leftOut: staged.leftOut,
    unread,
  }
}

/** Stages, audits and then publishes at once. After a refusal or an error, the target is as it was. */
export async function copyDataset(
  project: Project,
  { from, to, signal, confirm, isStoreAway }: CopyRequest,
): Promise<Published | Refusal> {
  const source = named("dataset", project.plan.datasets, from)
  const target = named("dataset", project.plan.datasets, to)
  const openTarget = await loadTarget(target)
  const memory = await recall(project, target)

  const result = await reading(project, signal, async (within) => {
    // The source has its `timeout` to answer in. Moving the rows may take as long as the job's allows.
    await step(within, timeoutOf(source), (context) =>
      withDatasets([source], context, ([dataset]) => dataset.count()),
    )
    return step(within, undefined, async (context) => {
      const taken = await withDatasets([source], context, ([dataset]) =>
        takeSource(dataset, target, memory.columns ?? [], context),
      )
      const into = await openTarget(target, context)
      const copying = { project, source, target, memory, confirm, isStoreAway }
      return write(copying, taken, into, context).finally(() => into.close())
    })
  })
  const noting =
    "counts" in result
      ? notePublished(project, target, memory, result.counts.rows)
      : amend(project, target, () => ({
          refused: result.acceptable && { ...result.acceptable, examples: [] },
        }))
  // What happened to the target stands, even if the store has just gone. The run reports that trouble itself.
  await noting.catch(() => {})
  return result
}
