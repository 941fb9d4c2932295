// The folder that a retired system leaves behind.
import { createHash } from "node:crypto"
import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs"
import { join } from "node:path"
import { codeOf, messageOf, StopgapError } from "../core/errors.ts"
import type { Answer } from "../core/handover/answer.ts"
import { ARCHIVE_FILES, ARCHIVE_FORMAT, CHECKSUMS_FILE, type Manifest } from "../core/handover/manifest.ts"
import { readIfPresent } from "../host/files.ts"

const CHUNK_BYTES = 2 ** 18
/** An id in the id map, as JSON spells it. Picking these out is several times faster than parsing each line. */
const QUOTED_ID = /(?<=Id":)"[^"\\]*(?:\\.[^"\\]*)*"/g

function unreadable(path: string, cause: unknown): StopgapError {
  return new StopgapError(`Cannot read ${path}: ${messageOf(cause)}.`, "Check its permissions.", { cause })
}

function hashOf(descriptor: number): string {
  const hash = createHash("sha256")
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES)
  for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk))
    hash.update(chunk.subarray(0, size))
  return hash.digest("hex")
}

/** Undefined unless it is a regular file. */
export function sha256Of(path: string): string | undefined {
  let descriptor: number | undefined
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined
    descriptor = openSync(path, "r")
    return hashOf(descriptor)
  } catch (error) {
    throw unreadable(path, error)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}

/** In the format of `sha256sum`. */
export function checksumLines(folder: string): [file: string, line: string][] {
  return Object.values(ARCHIVE_FILES).map((file) => [file, `${sha256Of(join(folder, file))}  ${file}`])
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort()
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return []
    throw unreadable(folder, error)
  }
}

/** Also when it is damaged. */
export function isArchive(folder: string): boolean {
  return namesIn(folder).some((name) => name === ARCHIVE_FILES.manifest || name === ARCHIVE_FILES.idMap)
}

/** An archive whose checksums have been tested. */
export class Archive {
  readonly manifest: Manifest
  readonly idMapPath: string
  private idMap: Buffer | undefined

  constructor(readonly folder: string) {
    const damage = (cause: string): StopgapError =>
      new StopgapError(
        `The archive ${folder} fails its checksum: ${cause}.`,
        "Restore the folder from version control or a backup.",
      )
    const recorded = readIfPresent(join(folder, CHECKSUMS_FILE))?.split(/\r?\n/)
    if (!recorded) throw damage(`${CHECKSUMS_FILE} is missing`)
    const [altered] = checksumLines(folder).find(([, line]) => !recorded.includes(line)) ?? []
    if (altered)
      throw damage(`${altered} ${namesIn(folder).includes(altered) ? "has been altered" : "is missing"}`)

    this.manifest = JSON.parse(readFileSync(join(folder, ARCHIVE_FILES.manifest), "utf8"))
    this.idMapPath = join(folder, ARCHIVE_FILES.idMap)
    if (this.manifest.format > ARCHIVE_FORMAT)
      throw new StopgapError(
        `The archive ${folder} is from a newer Stopgap.`,
        "Upgrade, or read its README.md.",
      )
  }

  /** Only the lines that match are parsed. Quotes within a value are escaped, so none can pass for a field's name. */
  find(field: "oldId" | "newId", id: string): Answer[] {
    const [bytes, text] = [this.bytes(), `"${field}":${JSON.stringify(id)},`]
    const answers: Answer[] = []
    for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1))
      answers.push(
        JSON.parse(bytes.toString("utf8", bytes.lastIndexOf("\n", at) + 1, bytes.indexOf("\n", at))),
      )
    return answers
  }

  /** The old ids and the new. */
  ids(): string[] {
    return JSON.parse(`[${this.bytes().toString().match(QUOTED_ID) ?? ""}]`)
  }

  private bytes(): Buffer {
    this.idMap ??= readFileSync(this.idMapPath)
    return this.idMap
  }
}
