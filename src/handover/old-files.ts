import { lstatSync, realpathSync } from "node:fs"
import { join, relative } from "node:path"
import { ARCHIVES } from "../core/handover/manifest.ts"
import type { Checksums } from "../core/handover/state.ts"
import { own } from "../core/names.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { type HandoverPlan, newDatasetsOf } from "../core/plan/handover.ts"
import type { Plan } from "../core/plan/plan.ts"
import { resolvePath } from "../host/paths.ts"
import type { Setting } from "../project.ts"
import { namesIn, sha256Of } from "./archive.ts"

/** Paths are compared from here, as the scan spells them. */
export function rootOf({ plan }: Setting): string {
  return realpathSync(plan.dir)
}

/** Whether a path is one of these, or lies in one. */
export function covers(paths: readonly string[], path: string | undefined): boolean {
  return path !== undefined && paths.some((other) => path === other || path.startsWith(`${other}/`))
}

/** The file or folder that a dataset is, all of it. A database holds more than its one table, and a glob is no file. */
export function pathOf({ kind, location, via }: DatasetPlan, root: string): string | undefined {
  const isLocal = !via && ["file", "folder", "notes"].includes(kind) && !/[*?[{]/.test(String(location))
  return isLocal ? resolvePath(root, String(location)) : undefined
}

export function databaseOf({ kind, location, via }: DatasetPlan, root: string): string | undefined {
  return kind === "sqlite" && !via ? resolvePath(root, String(location)) : undefined
}

export function pathsOf(plan: Plan, root: string, datasets: readonly string[]): string[] {
  return datasets.flatMap((name) => {
    const dataset = own(plan.datasets, name)
    return (dataset && pathOf(dataset, root)) ?? []
  })
}

/** As `files` would spell it: from the config's folder, unless it lies far from there. */
export function entryPath(root: string, path: string): string {
  const fromRoot = relative(root, path) || "."
  return fromRoot.startsWith("../../") ? path : fromRoot
}

/** Of the old files, and of those in old folders. What is hidden there, such as .git, or lives on is left out. */
export function checksumsOf(
  setting: Setting,
  handover: HandoverPlan,
  files: readonly { path: string }[],
): Checksums {
  const { plan } = setting
  const root = rootOf(setting)
  const config = plan.file ? [realpathSync(plan.file)] : []
  const living = [join(root, ARCHIVES), ...config, ...pathsOf(plan, root, newDatasetsOf(handover))]
  const of = (path: string): [string, string][] => {
    const sha256 = sha256Of(path)
    return sha256 ? [[entryPath(root, path), sha256]] : []
  }
  const under = (folder: string): [string, string][] =>
    namesIn(folder).flatMap((name) => {
      const path = join(folder, name)
      if (name.startsWith(".") || living.includes(path)) return []
      return lstatSync(path).isDirectory() ? under(path) : of(path)
    })
  const paths = files.map(({ path }) => resolvePath(root, path))
  return Object.fromEntries(paths.flatMap((path) => [...of(path), ...under(path)]))
}

/** Of a dataset that is one file. While it stays the same, the archive still says what the new system would. */
export function exportChecksum(dataset: DatasetPlan, root: string): string | undefined {
  const path = pathOf(dataset, root)
  return path && sha256Of(path)
}
