import { basename, dirname, isAbsolute, join } from "node:path"
import { groupBy } from "../core/group.ts"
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

type Located = Use & { readonly path: string }

/** Joins each floating path to a fuller spelling of it, those that exist or are written first. All are of one file name. */
function unified(tree: Tree, uses: readonly Located[]): Use[] {
  const present = new Set(tree.named(basename(uses[0]?.path ?? "")))
  const weight = ({ path, mode }: Located): number =>
    4 * Number(isAbsolute(path)) + 2 * Number(present.has(path)) + Number(mode === "writes")
  const ranked = uses.toSorted((a, b) => weight(b) - weight(a) || b.path.length - a.path.length)
  const spellings = distinct(ranked, ({ path }) => path)
  const fuller = (path: string): string => {
    const fits = (other: string): boolean => endsWithPath(other, path)
    const found = spellings.find(
      ({ path: other }) => fits(other) || (isAbsolute(other) && endsWithPath(path, shown(tree.root, other))),
    )
    if (!found || isAbsolute(found.path)) return found?.path ?? path
    return (
      tree.named(basename(path)).find((other) => fits(other) && endsWithPath(other, found.path)) ??
      inNearFolder(tree, found)
    )
  }
  const meant = new Map(spellings.map(({ path }) => [path, isAbsolute(path) ? path : fuller(path)]))
  return uses.map((use) => ({ ...use, path: meant.get(use.path) }))
}

/** A file that does not exist yet belongs where its folder does. */
function inNearFolder(tree: Tree, { path, file }: Located): string {
  const isPlain = path.includes("/") || dirname(file) === tree.root
  const folder = isPlain && !isPattern(path) ? tree.near(file, dirname(path)) : undefined
  return folder ? join(folder, basename(path)) : path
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
