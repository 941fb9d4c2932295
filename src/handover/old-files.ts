import { realpathSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import type { Checksums } from "../core/handover/state.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { resolvePath } from "../host/paths.ts"
import type { Setting } from "../project.ts"
import { namesIn, sha256Of } from "./archive.ts"

/** Paths are compared from here, as the scan spells them. */
export function rootOf({ plan }: Setting): string {
  return realpathSync(plan.dir)
}

/** The file or folder that a dataset is, all of it. A database holds more than its one table, and a glob is no file. */
export function pathOf({ kind, location, via }: DatasetPlan, root: string): string | undefined {
  const isLocal = !via && ["file", "folder", "notes"].includes(kind) && !/[*?[{]/.test(String(location))
  return isLocal ? resolvePath(root, String(location)) : undefined
}

/** As `files` would spell it. */
export function entryPath(root: string, path: string): string {
  const fromRoot = relative(root, path)
  const isNear = dirname(root) !== "/" && !fromRoot.startsWith("../../")
  return !fromRoot.startsWith("../") || isNear ? fromRoot || "." : path
}

/** Of the files among `paths`, and of those in its folders. What is hidden in a folder, such as .git, is left out. */
export function checksumsOf(root: string, paths: readonly string[]): Checksums {
  const under = (path: string): [string, string][] => {
    const sha256 = sha256Of(path)
    if (sha256) return [[entryPath(root, path), sha256]]
    return namesIn(path).flatMap((name) => (name.startsWith(".") ? [] : under(join(path, name))))
  }
  return Object.fromEntries(paths.flatMap((path) => under(resolvePath(root, path))))
}

/** Of a dataset that is one file. While it stays the same, the archive still says what the new system would. */
export function exportChecksum(dataset: DatasetPlan, root: string): string | undefined {
  const path = pathOf(dataset, root)
  return path && sha256Of(path)
}
