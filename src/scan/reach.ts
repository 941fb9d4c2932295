// How far a scan reaches: which machine its schedules belong to, and where their readers may be.
import { basename, dirname, isAbsolute, join } from "node:path"
import { statOf } from "./disk.ts"
import { languageOf } from "./languages.ts"
import type { Scheduled } from "./model.ts"
import { isInside, isSystemFile } from "./paths.ts"
import type { Sources } from "./schedules/sources.ts"
import { shellLine } from "./shell/quote.ts"
import type { Trail } from "./trail.ts"

/** Too wide, or the system's own, to be searched for readers. */
const SHARED_FOLDER = /^\/([^/]*|(etc|run|var\/(log|spool|cache))\/.*|var\/[^/]*)$/
const WEB_ROOTS = ["/var/www", "/srv/www", "/srv/http"]
const ABSOLUTE_PATH = /(?<![^\s'"=<>])\/[^\s'";&|)]+/g

/** Whether the schedules are this machine's, and not those of one that the folder is deployed to. */
export function runsHere(
  { root, crontabs = [], discover }: Sources,
  jobs: readonly Scheduled[],
  files: readonly string[],
): boolean {
  if (!root) return true
  const paths = jobs
    .filter(({ scheduler }) => scheduler !== "github" && scheduler !== "run-parts")
    .flatMap(({ steps }) =>
      steps.flatMap(({ cwd, command }) => `${cwd} ${shellLine(command)}`.match(ABSOLUTE_PATH) ?? []),
    )
  const scripts = paths.filter((path) => languageOf(path) && !isSystemFile(path))
  if (paths.some((path) => isInside(root, path)) || scripts.some(statOf)) return true
  // A crontab that is handed over by itself is this machine's, unless its scripts turn up in the folder.
  const isHandedOver = discover === "nowhere" || crontabs.some((file) => !isInside(root, file))
  const names = new Set(scripts.map((path) => basename(path)))
  return isHandedOver && !files.some((file) => names.has(basename(file)))
}

/** With no folder given, readers are looked for around the jobs' scripts and outputs, and among its web pages. */
function foldersAround(trails: readonly Trail[], others: readonly string[]): string[] {
  const paths = trails.flatMap(({ scripts, accesses }) => [
    ...scripts,
    ...accesses.flatMap(({ mode, path }) => (mode === "writes" && path) || []),
  ])
  const project = (folder: string): string =>
    [folder, dirname(folder)].find((candidate) => statOf(join(candidate, ".git"))) ?? folder
  const near = paths
    .filter((path) => isAbsolute(path) && !isSystemFile(path))
    .map((path) => project(dirname(path)))
  const folders = [...new Set([...near.filter((folder) => !SHARED_FOLDER.test(folder)), ...others])].filter(
    statOf,
  )
  return folders.filter((folder) => !folders.some((other) => other !== folder && isInside(other, folder)))
}

/** The files outside the scanned folder that may hold readers. */
export function filesAround(
  { root, discover = root ? "tree" : "user" }: Sources,
  trails: readonly Trail[],
  list: (folder: string) => string[],
): string[] {
  if (discover === "tree") return []
  const isOutside = (path: string): boolean => !root || !isInside(root, path)
  const folders = foldersAround(trails, discover === "machine" ? WEB_ROOTS : [])
  return folders.filter(isOutside).flatMap(list).filter(isOutside)
}
