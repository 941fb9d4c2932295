import type { AgeFacts } from "./age.ts"
import { shortHash } from "./hash.ts"
import type { MirrorResult } from "./mirror.ts"
import type { BrokenReference, Look, Observation, Problem, SchemaColumn } from "./observation.ts"
import type { DatasetPlan } from "./plan/dataset.ts"
import { schemaChanges } from "./schema-change.ts"
import type { Instant } from "./time.ts"
import { acceptFlagged, type Baseline, judgeVolume, NO_BASELINE, takeValue } from "./volume.ts"
import { counted, listed } from "./words.ts"

/** All that is known of a dataset. Findings follow from this, the plan and the time. */
export interface DatasetState {
  readonly observedAt: Instant
  /** Set when the latest look failed. The rest is then from the last one that did not. */
  readonly problem?: Problem
  /** Null when it could not be read. */
  readonly rows: number | null
  readonly age?: AgeFacts
  readonly look?: Look
  /** When its contents were last seen to change. */
  readonly changedAt?: Instant
  readonly baseline: Baseline
  readonly schema?: AcceptedSchema
  readonly mirror?: MirrorResult
  readonly brokenReferences: readonly BrokenReference[]
  readonly lastRun?: ProducerRun
  readonly fingerprint?: string
}

interface AcceptedSchema {
  readonly columns: readonly SchemaColumn[]
  /** Names the table, query or file that had them. Pointing the config at another is no change of schema. */
  readonly of: string
}

export interface ProducerRun {
  readonly id: string
  readonly startedAt: Instant
  /** How many rows it added, where `min_added` asks. */
  readonly added?: number
}

export const NEVER_OBSERVED: DatasetState = {
  observedAt: 0,
  rows: null,
  baseline: NO_BASELINE,
  brokenReferences: [],
}

function nextBaseline(
  plan: DatasetPlan,
  baseline: Baseline,
  rows: number,
  isNewValue: boolean,
  at: Instant,
): Baseline {
  // No rows at all has a finding of its own, and teaches nothing.
  if (rows === 0 && plan.rows.min !== 0) return { accepted: baseline.accepted }
  // A value that was taken before is judged again, because the rule may have been edited.
  const breach = judgeVolume(plan.rows, baseline, rows)
  return isNewValue || breach || baseline.flagged ? takeValue(baseline, rows, breach, at) : baseline
}

/** Any note or file may come and go with its properties, and a dataset with no rows may show no columns. */
function hasSchema({ kind }: DatasetPlan, { columns, rows, isSchemaless }: Look): boolean {
  return kind !== "notes" && columns.length > 0 && (rows > 0 || !isSchemaless)
}

function nextSchema(
  plan: DatasetPlan,
  schema: AcceptedSchema | undefined,
  look: Look,
): AcceptedSchema | undefined {
  const { kind, location, table, query, format, header, sheet, rowsAt, pattern, delimiter } = plan
  const of = shortHash(
    JSON.stringify([kind, location, table, query, format, header, sheet, rowsAt, pattern, delimiter]),
  )
  if (schema?.of === of) return schema
  return hasSchema(plan, look) ? { columns: look.columns, of } : undefined
}

/** Takes an observation in. `run` is the producer's run that it audits, if any. */
export function advance(
  plan: DatasetPlan,
  before: DatasetState,
  { at, look, problem, mirror, brokenReferences, fingerprint }: Observation,
  run?: ProducerRun,
): DatasetState {
  const seen = { ...before, observedAt: at, problem, fingerprint, lastRun: run ?? before.lastRun }
  if (!look) return { ...seen, rows: null }

  const hasChanged = look.digest !== before.look?.digest
  // A file's time can be set at will, so it is believed only where there is no earlier look to go by.
  const firstChangedAt = before.look ? at : Math.min(at, look.changedBy ?? at)
  const changedAt = hasChanged ? firstChangedAt : (before.changedAt ?? at)
  const isNewValue = hasChanged || (run !== undefined && run.id !== before.lastRun?.id)
  return {
    ...seen,
    look,
    changedAt,
    rows: look.rows,
    age: look.age ?? { from: "contents", newest: changedAt },
    baseline: nextBaseline(plan, before.baseline, look.rows, isNewValue, at),
    schema: nextSchema(plan, before.schema, look),
    mirror: plan.mirrors ? (mirror ?? before.mirror) : undefined,
    brokenReferences: brokenReferences ?? before.brokenReferences,
  }
}

export function schemaChangesOf(plan: DatasetPlan, { schema, look }: DatasetState): string[] {
  return schema && look && hasSchema(plan, look)
    ? schemaChanges(schema.columns, look.columns, look.isSchemaless)
    : []
}

/** How many rows the last run added, if that is fewer than `min_added`. */
export function shortfallOf(
  { rows: { minAdded = 0 } }: DatasetPlan,
  { lastRun }: DatasetState,
): number | undefined {
  return lastRun?.added !== undefined && lastRun.added < minAdded ? lastRun.added : undefined
}

/** Takes what is there now as right. The sentences say what that settled. */
export function accept(plan: DatasetPlan, state: DatasetState): { state: DatasetState; sentences: string[] } {
  const { baseline, schema, look, lastRun } = state
  const changes = schemaChangesOf(plan, state)
  const { flagged } = baseline
  // Accepting cannot lift a declared min or max.
  const isVolume = flagged && !judgeVolume(plan.rows, acceptFlagged(baseline), flagged.value)
  const isShort = lastRun && shortfallOf(plan, state) !== undefined
  return {
    state: {
      ...state,
      baseline: isVolume ? acceptFlagged(baseline) : baseline,
      schema: changes.length && schema && look ? { ...schema, columns: look.columns } : schema,
      lastRun: isShort ? { ...lastRun, added: undefined } : lastRun,
    },
    sentences: [
      ...(isVolume ? [`Accepted ${counted(flagged.value, "row")} in ${plan.name}.`] : []),
      ...(changes.length ? [`Accepted the new columns of ${plan.name}: ${listed(changes)}.`] : []),
      ...(isShort
        ? [`Accepted that the last run added ${counted(lastRun.added ?? 0, "row")} to ${plan.name}.`]
        : []),
    ],
  }
}
