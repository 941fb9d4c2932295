import { basename, dirname, isAbsolute } from "node:path"
import { groupBy } from "../core/alerts/group.ts"
import { byCodePoint } from "../core/words.ts"
import { statOf } from "./disk.ts"
import { distinct, type Resource, type Use } from "./model.ts"
import { endsWithPath, isInside, isPattern, isVague, shown } from "./paths.ts"
import type { Tree } from "./tree.ts"

/** Pins a path to the file that it means here, as far as the tree can tell. */
function anchored(tree: Tree, { path = "", file, by }: Use): string {
  const translated = tree.translate(path)
  if (!isAbsolute(translated))
    return (isPattern(path) ? undefined : tree.near(file, path)) ?? path.replace(/^(\.\.\/)+/, "")
  const isElsewhere = tree.root && !isInside(tree.root, translated) && !statOf(translated)
  // To a page, / is the top of the site.
  if (isElsewhere && by.kind === "screen" && !/^\/(var|srv|home|opt|tmp|etc|mnt)\//.test(path))
    return tree.near(file, path) ?? path.slice(1)
  return translated
}

/** Joins each floating path to a fuller spelling of it, the written ones first. All are of one file name. */
function unified(tree: Tree, uses: readonly (Use & { path: string })[]): Use[] {
  const ranked = uses.toSorted(
    (a, b) =>
      Number(isAbsolute(b.path)) - Number(isAbsolute(a.path)) ||
      Number(b.mode === "writes") - Number(a.mode === "writes") ||
      b.path.length - a.path.length,
  )
  const spellings = [...new Set(ranked.map(({ path }) => path))]
  const fuller = ({ path, file, by }: Use & { path: string }): string => {
    if (isAbsolute(path)) return path
    const fits = (other: string): boolean =>
      endsWithPath(other, path) && (by.kind !== "script" || !isNextDoor(tree, file, path, other))
    const found =
      spellings.find(
        (other) => fits(other) || (isAbsolute(other) && endsWithPath(path, shown(tree.root, other))),
      ) ?? path
    return isAbsolute(found)
      ? found
      : (tree.named(basename(found)).find((other) => fits(other) && endsWithPath(other, found)) ?? found)
  }
  return uses.map((use) => ({ ...use, path: fuller(use) }))
}

/** To a script in one folder, work/out.csv is not the work/out.csv of the folder next door. */
function isNextDoor(tree: Tree, script: string, path: string, other: string): boolean {
  const base = other.slice(0, -path.length - 1)
  return (
    path.includes("/") &&
    isInside(tree.root ?? "/", base) &&
    !isInside(base, script) &&
    !isInside(dirname(script), base)
  )
}

/** A table that is named without its database is taken to be the one of that name whose database is known. */
function withDatabases(uses: readonly Use[]): Use[] {
  const known = uses.find(({ path }) => path)?.path
  return uses.map((use) => ({ ...use, path: use.path ?? known }))
}

/** Gathers the uses of each file and table, however its path is spelled. */
export function resourcesOf(tree: Tree, all: readonly Use[]): Resource[] {
  const isPlaced = ({ path }: Use): boolean => path !== undefined && !isVague(path)
  const placed = all.filter(isPlaced).map((use) => ({ ...use, path: anchored(tree, use) }))
  const uses = [
    ...[...groupBy(placed, ({ path }) => basename(path)).values()].flatMap((sameName) =>
      unified(tree, sameName),
    ),
    ...all.filter((use) => use.table && !isPlaced(use)).map((use) => ({ ...use, path: undefined })),
    // Of dump/*.csv the folder still says something.
    ...all
      .filter((use) => !use.table && !isPlaced(use) && !isVague(dirname(use.path ?? ".")))
      .map((use) => ({ ...use, path: anchored(tree, use) })),
  ]
  const tables = [
    ...groupBy(
      uses.filter(({ table }) => table),
      ({ table = "" }) => table,
    ).values(),
  ].flatMap(withDatabases)
  const nameOf = ({ path, table }: Use): string =>
    path ? [shown(tree.root, path), table].filter(Boolean).join(":") : `table ${table}`
  return Array.from(groupBy([...uses.filter(({ table }) => !table), ...tables], nameOf), ([name, group]) => ({
    name,
    path: group[0]?.path,
    table: group[0]?.table,
    uses: distinct(group, ({ mode, by, file, line }) => [mode, by.name, file, line].join("\0")),
  })).sort((a, b) => byCodePoint(a.name, b.name))
}
