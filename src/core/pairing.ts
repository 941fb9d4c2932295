import { findColumn, isSameName, type NamedColumn, needColumn } from "./column.ts"
import { StopgapError } from "./errors.ts"
import { suggestion } from "./names.ts"
import type { ComparisonRules } from "./plan/dataset.ts"

/** The same thing on the two sides of a comparison. */
export type Both<Thing> = readonly [source: Thing, copy: Thing]

export function mapBoth<From, To>(
  [source, copy]: Both<From>,
  map: (thing: From, side: 0 | 1) => To,
): Both<To> {
  return [map(source, 0), map(copy, 1)]
}

export interface Shape<Column extends NamedColumn> {
  readonly name: string
  readonly key: readonly string[]
  readonly columns: readonly Column[]
}

export interface Pairing<Column extends NamedColumn> {
  /** Empty when neither side names a key. */
  readonly keys: readonly Both<Column>[]
  readonly values: readonly Both<Column>[]
  /** The names of the columns that only one side has. */
  readonly unshared: Both<readonly string[]>
}

function renamedPairs<Column extends NamedColumn>(
  [source, copy]: Both<Shape<Column>>,
  renames: ComparisonRules["columns"],
): Both<Column>[] {
  return Object.entries(renames).flatMap(([here, there]): Both<Column>[] => {
    for (const [sourceName, copyName] of [[there, here] as const, [here, there] as const]) {
      const pair = [findColumn(source.columns, sourceName), findColumn(copy.columns, copyName)] as const
      if (pair[0] && pair[1]) return [[pair[0], pair[1]]]
    }
    const isTurned = !findColumn(copy.columns, here) && findColumn(source.columns, here)
    const [sourceName, copyName] = isTurned ? [here, there] : [there, here]
    return [
      [needColumn(source.columns, sourceName, source.name), needColumn(copy.columns, copyName, copy.name)],
    ]
  })
}

function keyPairs<Column extends NamedColumn>(
  shapes: Both<Shape<Column>>,
  shared: readonly Both<Column>[],
): Both<Column>[] {
  // A key may also be named as the other side calls it.
  const renamedAs = (name: string, side: 0 | 1): Column | undefined =>
    shared.find((pair) => pair.some((column) => isSameName(column.name, name)))?.[side]
  const keys = mapBoth(shapes, ({ key, columns, name }, side) =>
    key.map((part) => findColumn(columns, part) ?? renamedAs(part, side) ?? needColumn(columns, part, name)),
  )
  const [leader, follower] = keys[1].length ? ([1, 0] as const) : ([0, 1] as const)
  const areBothKeyed = keys[0].length === keys[1].length
  return keys[leader].map((column, index): Both<Column> => {
    const pair = shared.find((each) => each[leader] === column)
    if (pair && (!areBothKeyed || keys[follower].includes(pair[follower]))) return pair
    const opposite = areBothKeyed ? keys[follower][index] : undefined
    if (opposite) return [opposite, column]
    const { name, columns } = shapes[follower]
    const names = columns.map((each) => each.name)
    throw new StopgapError(`${name} has no column "${column.name}".`, suggestion(column.name, names))
  })
}

/** Decides which columns are held against each other. */
export function pairColumns<Column extends NamedColumn>(
  shapes: Both<Shape<Column>>,
  rules: ComparisonRules,
): Pairing<Column> {
  const [source, copy] = shapes
  const renamed = renamedPairs(shapes, rules.columns)
  const shared = [...renamed]
  for (const isMatch of [(a: string, b: string) => a === b, isSameName]) {
    for (const column of source.columns.filter((each) => !shared.some(([taken]) => taken === each))) {
      const free = copy.columns.filter((each) => !shared.some(([, taken]) => taken === each))
      const opposite = free.find(({ name }) => isMatch(name, column.name))
      if (opposite) shared.push([column, opposite])
    }
  }
  const keys = keyPairs(shapes, shared)
  const isIgnored = (column: Column): boolean =>
    rules.ignore.some((name) => isSameName(name, column.name)) ||
    (Boolean(column.isIncidental) && !renamed.flat().includes(column))
  const isKey = (column: Column): boolean => keys.some((pair) => pair.includes(column))
  const values = shared.filter((pair) => !pair.some((column) => isKey(column) || isIgnored(column)))
  if (keys.length === 0 && values.length === 0) {
    throw new StopgapError(
      `${source.name} and ${copy.name} have no column in common.`,
      "Pair their columns with columns (--columns), or compare their count.",
    )
  }
  const isPaired = (column: Column): boolean => isKey(column) || shared.some((pair) => pair.includes(column))
  return {
    keys,
    values: rules.compare === "keys" && keys.length ? [] : values,
    unshared: mapBoth(shapes, ({ columns }) =>
      columns.filter((column) => !isPaired(column) && !isIgnored(column)).map(({ name }) => name),
    ),
  }
}
