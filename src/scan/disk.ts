import {
  closeSync,
  type Dirent,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs"
import { codeOf, messageOf } from "../core/errors.ts"
import type { Skipped } from "./model.ts"
import { isInside } from "./paths.ts"

const LARGEST_FILE_BYTES = 2 * 2 ** 20

/** Other people's code, and caches. */
const PASSED_OVER =
  /^(\.(git|hg|svn|stopgap|cache|npm|nvm|cargo|rustup|pyenv|next|tox)|\.?venv|node_modules|bower_components|vendor|site-packages|__pycache__)$/

const REASONS: Readonly<Record<string, string>> = {
  EACCES: "unreadable: permission denied",
  ELOOP: "a symlink loop",
  ENOENT: "a link to nothing",
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined // A loop, a name that is too long, or a folder that this user may not enter.
  }
}

/** Lists and reads files. What it cannot use it notes in `skipped`, and goes on. */
export class Disk {
  readonly #reasons = new Map<string, string>()
  readonly #buffer = Buffer.allocUnsafe(LARGEST_FILE_BYTES + 1)

  get skipped(): Skipped[] {
    return Array.from(this.#reasons, ([file, reason]) => ({ file, reason }))
  }

  skip(file: string, reason: string): undefined {
    this.#reasons.set(file, reason)
  }

  /** Every regular file under `root`. */
  list(root: string, onProgress?: (count: number) => void): string[] {
    const files: string[] = []
    const folders = [root]
    for (const folder of folders) {
      const lead = folder === "/" ? folder : `${folder}/`
      for (const entry of this.#entries(folder)) {
        const path = lead + entry.name
        if (entry.isFile()) files.push(path)
        else if (PASSED_OVER.test(entry.name)) continue
        else if (entry.isDirectory()) folders.push(path)
        else if (entry.isSymbolicLink() && this.#leadsToNewFile(root, path)) files.push(path)
      }
      onProgress?.(files.length)
    }
    return files
  }

  /** The bytes of a regular file. They last until the next call. */
  bytes(path: string): Buffer | undefined {
    let descriptor: number | undefined
    try {
      descriptor = openSync(path, "r")
      const size = readSync(descriptor, this.#buffer, 0, this.#buffer.length, null)
      return size > LARGEST_FILE_BYTES
        ? this.skip(path, "over the limit of 2 MiB")
        : this.#buffer.subarray(0, size)
    } catch (error) {
      return this.#failed(path, error)
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  }

  text(path: string): string | undefined {
    const text = this.bytes(path)?.toString()
    return text?.includes("\0") ? this.skip(path, "a binary") : text
  }

  #entries(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true })
    } catch (error) {
      return this.#failed(folder, error) ?? []
    }
  }

  #leadsToNewFile(root: string, link: string): boolean {
    try {
      const target = realpathSync(link)
      if (isInside(target, link)) this.skip(link, "a symlink loop")
      else if (isInside(root, target)) return false
      else if (statSync(target).isFile()) return true
      else this.skip(link, "a link out of the scanned folder")
    } catch (error) {
      this.#failed(link, error)
    }
    return false
  }

  #failed(path: string, error: unknown): undefined {
    this.skip(path, REASONS[codeOf(error) ?? ""] ?? `unreadable: ${messageOf(error)}`)
  }
}

/** Without the byte order mark and carriage returns that an editor may have added. */
export function tidied(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")
}
