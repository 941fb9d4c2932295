import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  unlinkSync,
  writeFileSync,
} from "node:fs"
import { basename, dirname, join } from "node:path"
import { codeOf } from "../core/errors.ts"

/** The file's text, or undefined when there is no such file. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8")
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined
    throw error
  }
}

/** `mkdir -p`. Node's own spins for ever where a parent exists but refuses with ENOENT, as /proc does. */
export function makeFolder(path: string, mode = 0o777): void {
  if (path === dirname(path) || existsSync(path)) return
  makeFolder(dirname(path), mode)
  try {
    mkdirSync(path, { mode })
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error
  }
}

/** Forces a file, or a folder's list of files, to disk. */
export function flushToDisk(path: string): void {
  const descriptor = openSync(path, "r")
  try {
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** A hidden name in the same folder, and so on the same file system, as `path`. */
export function stagingPath(path: string): string {
  return join(dirname(path), `.${basename(path)}.${process.pid}.tmp`)
}

/** Replaces `path` with what is staged, durably. Readers see the old or the new, never a part. */
export function publish(staged: string, path: string): void {
  flushToDisk(staged)
  renameSync(staged, path)
  flushToDisk(dirname(path))
}

export function writeAtomically(path: string, contents: string | Uint8Array, mode = 0o666): void {
  const staged = stagingPath(path)
  makeFolder(dirname(path))
  try {
    writeFileSync(staged, contents, { mode })
    publish(staged, path)
  } catch (error) {
    removeQuietly(staged)
    throw error
  }
}

export function removeQuietly(file: string): void {
  try {
    unlinkSync(file)
  } catch {
    // It is gone already, or it is only litter.
  }
}
