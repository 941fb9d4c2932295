import { createHash } from "node:crypto"
import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from "node:fs"
import { setImmediate as nextTurn } from "node:timers/promises"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { Duration, Instant } from "../../core/time.ts"
import { resolvePath } from "../../host/paths.ts"
import type { Context, UnreadRecord } from "../port.ts"
import { causeOf } from "./input.ts"

export interface ListedFile {
  /** Relative to the listing's root, with forward slashes. */
  readonly path: string
  readonly size: number
  readonly modifiedAt: Instant
  /** When anything about it last changed. Unlike `modifiedAt`, no program can set it back. */
  readonly touchedAt: Instant
}

export interface Listing {
  readonly root: string
  readonly files: readonly ListedFile[]
  /** Files that are there, but cannot be looked at. */
  readonly unread: readonly UnreadRecord[]
}

/** File times come from a coarse clock, so a second write this soon after the first may leave them as they are. */
const CLOCK_TICK: Duration = 20

export function listedFile(path: string, { size, mtimeMs, ctimeMs }: Stats): ListedFile {
  return { path, size, modifiedAt: Math.floor(mtimeMs), touchedAt: ctimeMs }
}

/** The dataset's location, with `${NAME}` filled in. */
export function locationOf(plan: DatasetPlan, context: Context): string {
  return context.secrets.expand(String(plan.location))
}

/** As in .gitignore, a pattern without a slash matches a name at any depth, and a folder takes its contents along. */
export async function exclusionOf({ exclude = [] }: DatasetPlan): Promise<(path: string) => boolean> {
  if (exclude.length === 0) return () => false
  const { default: picomatch } = await import("picomatch")
  const globs = exclude.flatMap((written) => {
    const pattern = written.replace(/\/+$/, "")
    const anchored = pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`
    return [anchored, `${anchored}/**`]
  })
  return picomatch(globs, { dot: true })
}

function entriesOf(folder: string, name: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    // What it holds is unknown, and so the whole listing is: a copy must not take those files for deleted.
    throw new StopgapError(
      `Cannot list ${name}: ${causeOf(error)}.`,
      "Check the path and its permissions, or exclude it.",
    )
  }
}

async function walk(plan: DatasetPlan, context: Context, names: RegExp): Promise<Listing> {
  const root = resolvePath(context.dir, locationOf(plan, context))
  const isExcluded = await exclusionOf(plan)
  const files: ListedFile[] = []
  const unread: UnreadRecord[] = []
  const folders = [""]
  const trees: string[] = []

  /** A link to a folder is followed unless it leads into, or around, what is walked anyway. */
  const follow = (path: string): void => {
    if (trees.length === 0) trees.push(`${realpathSync(root)}/`)
    const target = `${realpathSync(`${root}/${path}`)}/`.replace("//", "/")
    if (trees.some((tree) => target.startsWith(tree) || tree.startsWith(target))) return
    trees.push(target)
    folders.push(`${path}/`)
  }

  const visit = (entry: Dirent, path: string): void => {
    const isWanted = names.test(entry.name)
    if (entry.isDirectory()) folders.push(`${path}/`)
    else if (isWanted || entry.isSymbolicLink()) {
      try {
        const stats = statSync(`${root}/${path}`, { throwIfNoEntry: entry.isSymbolicLink() })
        if (stats?.isDirectory()) follow(path)
        else if (isWanted && stats?.isFile()) files.push(listedFile(path, stats))
      } catch (error) {
        if (isWanted)
          unread.push({ place: path, cause: `it cannot be opened: ${causeOf(error)}`, key: { path } })
      }
    }
  }

  for (const folder of folders) {
    for (const entry of entriesOf(
      `${root}/${folder}`,
      folder ? `${plan.location}/${folder}` : String(plan.location),
    )) {
      const path = folder + entry.name
      if (!entry.name.startsWith(".") && !isExcluded(path)) visit(entry, path)
    }
    await nextTurn()
    context.signal.throwIfAborted()
  }
  return { root, files, unread }
}

/** The files at any depth of the dataset's folder whose names match, leaving out what is hidden or excluded. */
export function listFolder(plan: DatasetPlan, context: Context, names: RegExp): Promise<Listing> {
  const key = JSON.stringify(["listing", plan.location, plan.exclude, names.source])
  return context.shared(key, () => walk(plan, context, names))
}

export function newestChange({ files }: Listing): Instant | undefined {
  return files.length ? files.reduce((newest, file) => Math.max(newest, file.modifiedAt), 0) : undefined
}

export function fingerprintOf({ root, files, unread }: Listing): string | undefined {
  const lately = Date.now() - CLOCK_TICK
  if (unread.length > 0 || files.some(({ touchedAt }) => touchedAt > lately)) return undefined
  const numbers = new Float64Array(files.length * 3)
  files.forEach(({ size, modifiedAt, touchedAt }, index) => {
    numbers.set([size, modifiedAt, touchedAt], index * 3)
  })
  const paths = files.map(({ path }) => path).join("\0")
  return createHash("sha256").update(`${root}\0${paths}`).update(numbers).digest("base64url")
}
