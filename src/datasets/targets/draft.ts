import { chmodSync, chownSync, existsSync, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs"
import { writeFile } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { makeFolder, publish, removeQuietly, stagingPath } from "../../host/files.ts"
import { processes } from "../../host/processes.ts"
import { textOfRows, type Writing, writeParquet } from "./formats.ts"
import type { Snapshot } from "./snapshot.ts"

/** A file that is written under a hidden name, and then takes the place of another. */
export interface Draft {
  readonly path: string
  write(rows: Snapshot, writing: Writing): Promise<void>
  publish(): void
  discard(): void
}

/** A process that was killed could not remove its own. */
function removeAbandonedDrafts(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    const [, drafted, pid] = /^\.(.*)\.(\d+)\.tmp$/.exec(name) ?? []
    if (drafted === basename(path) && !processes.one(Number(pid))) removeQuietly(join(dirname(path), name))
  }
}

/** Whoever could read the old file can read the new one, and nobody else. */
function createLike(path: string, model: string): void {
  const stats = statSync(model, { throwIfNoEntry: false })
  if (stats && !stats.isFile()) throw new Error("it is not a regular file")
  writeFileSync(path, "", { mode: stats && 0o600 })
  if (!stats) return
  try {
    chownSync(path, process.getuid?.() === 0 ? stats.uid : -1, stats.gid)
  } catch {
    // Only a member may give a file to a group.
  }
  chmodSync(path, stats.mode | 0o200)
}

export function draftOf(written: string): Draft {
  // A link stays a link.
  const final = existsSync(written) ? realpathSync(written) : written
  const path = stagingPath(final)
  return {
    path,
    async write(rows, writing) {
      try {
        makeFolder(dirname(final))
        removeAbandonedDrafts(final)
        createLike(path, final)
        if (writing.format === "parquet") await writeParquet(rows, path, writing)
        else await writeFile(path, textOfRows(rows, writing))
      } catch (error) {
        throw new StopgapError(`Cannot write ${written}: ${messageOf(error)}.`, undefined, { cause: error })
      }
    },
    publish: () => publish(path, final),
    discard: () => removeQuietly(path),
  }
}
