import { basename, dirname, isAbsolute, join } from "node:path"
import { groupBy } from "../core/group.ts"
import { statOf } from "./disk.ts"
import { isInside, isPattern, isSystemFile } from "./paths.ts"

function sharedTail(a: string, b: string): number {
  const [left, right] = [a.split("/").reverse(), b.split("/").reverse()]
  const differs = left.findIndex((part, index) => part !== right[index])
  return differs < 0 ? left.length : differs
}

function withoutTail(path: string, parts: number): string {
  return path.split("/").slice(0, -parts).join("/")
}

/**
 * Finds the files that scripts name. A scanned folder is often a checkout of what runs elsewhere, so once
 * /home/pi/station/poll.py turns out to be its poll.py, all of /home/pi/station is taken to be this folder.
 */
export class Tree {
  readonly #deployedAt = new Map<string, string>()
  #byName: Map<string, string[]> | undefined

  /** With no root, the tree is this machine, and paths mean what they say. */
  constructor(
    readonly root?: string,
    private readonly files: readonly string[] = [],
    /** Its schedules are this machine's, so it is no checkout. */
    readonly runsHere = !root,
  ) {}

  named(name: string): readonly string[] {
    this.#byName ??= groupBy(this.files, (file) => file.slice(file.lastIndexOf("/") + 1))
    return this.#byName.get(name) ?? []
  }

  /** Where a path of the running system lies here, as far as is known. */
  translate(path: string): string {
    if (!this.root || isInside(this.root, path)) return path
    for (let folder = path; folder.length > 1; folder = dirname(folder)) {
      const here = this.#deployedAt.get(folder)
      if (here) return here + path.slice(folder.length)
    }
    return path
  }

  /** The one file of that name whose path ends most like `path`; among equals, the one beside `from`. */
  #lookalike(path: string, from: string): string | undefined {
    const score = (file: string): number =>
      2 * sharedTail(file, path) + Number(dirname(file) === dirname(from))
    const [best, second] = this.named(basename(path)).toSorted((a, b) => score(b) - score(a))
    return best && second && score(best) === score(second) ? undefined : best
  }

  /** An existing file at a floating path, as seen from `file` or a folder above it. */
  near(file: string, path: string): string | undefined {
    for (let folder = dirname(file); isAbsolute(folder); folder = dirname(folder)) {
      if (this.root && !isInside(this.root, folder)) folder = this.root
      if (statOf(join(folder, path))) return join(folder, path)
      if (!this.root || folder === this.root) break
    }
    return undefined
  }

  /** The script that `from` means by `path`. */
  script(path: string, from: string): string | undefined {
    if (isPattern(basename(path)) || isSystemFile(path)) return undefined
    const translated = this.translate(path)
    const direct = isAbsolute(translated) ? translated : this.near(from, translated)
    if (direct && statOf(direct)?.isFile()) return direct
    if (!this.root || isInside(this.root, path) || /\/(\.?venv|node_modules)\//.test(path)) return undefined
    const found = this.#lookalike(path, from)
    if (found) this.#learn(path, found)
    return found
  }

  /** Whether a path that `script` did not find would have been found if it existed. */
  isSurelyMissing(path: string): boolean {
    if (isPattern(path) || statOf(this.translate(path))) return false
    if (this.runsHere && isAbsolute(path)) return true
    if (!this.root) return false
    if (isInside(this.root, path)) return true
    if (this.named(basename(path)).length) return false
    const folder = dirname(this.translate(path))
    // A folder such as /usr/local/bin holds more than what this tree installs there.
    if (/^\/(usr|etc)\//.test(path)) return false
    const here = isAbsolute(folder) ? folder : join(this.root, folder)
    return isInside(this.root, here) && statOf(here) !== undefined
  }

  #learn(path: string, file: string): void {
    const depth = file.slice(this.root?.length).split("/").length - 1
    const shared = Math.min(sharedTail(file, path), depth)
    const folder = withoutTail(path, shared)
    if (folder && !this.#deployedAt.has(folder)) this.#deployedAt.set(folder, withoutTail(file, shared))
  }
}
