// Which of a source's columns a copy writes, and under what names.
import { findColumn, isSameName, type NamedColumn, needColumn } from "./column.ts"
import type { Shape } from "./pairing.ts"
import type { DatasetPlan } from "./plan/dataset.ts"

export interface CopyLayout {
  readonly columns: readonly { readonly from: string; readonly to: string }[]
  /** As the target names it. Empty when neither side has one. */
  readonly key: readonly string[]
}

type Target = Pick<DatasetPlan, "key" | "columns" | "ignore">

/** The target's names, by the source's. As in a comparison, a pair may be written either way round. */
function renamesOf(source: Shape<NamedColumn>, target: Target): Map<string, string> {
  const renames = new Map<string, string>()
  for (const [here, there] of Object.entries(target.columns)) {
    const isTurned = !findColumn(source.columns, there) && findColumn(source.columns, here)
    const [from, to] = isTurned ? [here, there] : [there, here]
    renames.set(needColumn(source.columns, from, source.name).name, to)
  }
  if (target.key.length !== source.key.length) return renames
  // Two keys of one length are the same columns, whatever they are called.
  for (const [index, to] of target.key.entries()) {
    const isThere = source.columns.some(({ name }) => isSameName(renames.get(name) ?? name, to))
    if (!isThere) renames.set(needColumn(source.columns, String(source.key[index]), source.name).name, to)
  }
  return renames
}

export function layOutCopy(source: Shape<NamedColumn>, target: Target): CopyLayout {
  // `[]` has no columns, and yet lacks none.
  if (source.columns.length === 0) return { columns: [], key: target.key.length ? target.key : source.key }
  const renames = renamesOf(source, target)
  const all = source.columns.map((column) => ({
    ...column,
    from: column.name,
    name: renames.get(column.name) ?? column.name,
  }))
  const key = target.key.length
    ? target.key.map((name) => needColumn(all, name, source.name).name)
    : source.key
        .map((name) => needColumn(source.columns, name, source.name).name)
        .map((name) => renames.get(name) ?? name)
  const isLeftOut = ({ from, name, type, isIncidental }: (typeof all)[number]): boolean =>
    target.ignore.some((ignored) => isSameName(ignored, from) || isSameName(ignored, name)) ||
    // Such as `labels.name`, which only repeats a part of `labels`.
    (type === "list" && Boolean(isIncidental) && !renames.has(from))
  const kept = all.filter((column) => key.includes(column.name) || !isLeftOut(column))
  return { key, columns: kept.map(({ from, name }) => ({ from, to: name })) }
}
