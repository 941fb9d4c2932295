import { findColumn } from "../../core/column.ts"
import { layOutCopy } from "../../core/copy-layout.ts"
import { spellUnread } from "../../core/observation.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { Dataset } from "../../datasets/dataset.ts"
import type { Context, Unread } from "../../datasets/port.ts"
import type { Target } from "../../datasets/targets/port.ts"
import { type Snapshot, takeSnapshot, widened } from "../../datasets/targets/snapshot.ts"
import { doubtsOf } from "../look.ts"

/** A source as it was at one moment, under the target's names. */
export interface Taken {
  readonly rows: Snapshot
  readonly key: readonly string[]
  readonly isSchemaless: boolean
  /** Each record's `key` is under the target's names too. */
  readonly unread?: Unread & { readonly clause: string }
}

/** `earlier` are the columns that it has had before. */
export async function takeSource(
  source: Dataset,
  target: DatasetPlan,
  earlier: readonly string[],
  context: Context,
): Promise<Taken> {
  const { plan, uniqueKeys } = source
  const ownKey =
    plan.key.length || target.key.length ? plan.key : (uniqueKeys.find((names) => !names.includes("")) ?? [])
  const { columns, key } = layOutCopy({ name: plan.name, key: ownKey, columns: source.columns }, target)
  const taken = await takeSnapshot(source, { columns: columns.map(({ from }) => from) }, context)
  const renamed = {
    ...taken,
    columns: taken.columns.map((column, index) => ({ ...column, name: columns[index]?.to ?? column.name })),
  }
  const isSchemaless = Boolean(source.isSchemaless)
  const kept = earlier.filter(
    (name) =>
      isSchemaless &&
      !findColumn(
        target.ignore.map((name) => ({ name })),
        name,
      ),
  )
  const rows = await widened(renamed, [...kept, ...key], context.signal)

  const { unread: summary } = await doubtsOf(source, context.redact)
  if (!summary) return { rows, key, isSchemaless }
  const { count, records } = await source.unread()
  const translated = (known: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(known).map(([name, value]) => [
        columns.find(({ from }) => from === name)?.to ?? name,
        value,
      ]),
    )
  const unread = {
    count,
    clause: spellUnread(summary),
    records: records.map((record) => ({ ...record, key: record.key && translated(record.key) })),
  }
  return { rows, key, isSchemaless, unread }
}

/**
 * Adds the target's own rows for the records that could not be read, so that they stay as they are.
 * False when they cannot all be told: then any row that is about to be deleted may be one of them.
 */
export async function carryOver(
  { rows, key, unread }: Taken,
  target: Target,
  context: Context,
): Promise<boolean> {
  if (!unread) return true
  const known = unread.records.flatMap((record) => (record.key ? [record.key] : []))
  const present = known.length ? await target.present() : undefined
  if (!present) return false
  const cellIn = ({ columns }: Snapshot, name: string): string | undefined => findColumn(columns, name)?.sql
  const names = Object.keys(known[0] ?? {})
  const needed = [...names, ...key]
  if (!needed.every((name) => cellIn(present, name))) return false

  const duckdb = await context.duckdb()
  const batches = [known.map((cells) => names.map((name) => cells[name] ?? null))]
  const spared = await duckdb.load(
    { columns: names.map((name) => ({ name, type: "text" })), batches },
    context.signal,
  )
  const isSpared = names.map((name, index) => `held.${cellIn(present, name)} = spared.c${index}`)
  const isReplaced = key.map((name) => `held.${cellIn(present, name)} = fresh.${cellIn(rows, name)}`)
  const cells = rows.columns.map(({ name }) =>
    cellIn(present, name) ? `held.${cellIn(present, name)}` : "NULL",
  )
  await duckdb.all(
    `INSERT INTO ${rows.from} SELECT ${cells} FROM ${present.from} AS held
      SEMI JOIN ${spared.from} AS spared ON ${isSpared.join(" AND ")}
      ${key.length ? `ANTI JOIN ${rows.from} AS fresh ON ${isReplaced.join(" AND ")}` : ""}`,
    context.signal,
  )
  return known.length === unread.count
}
