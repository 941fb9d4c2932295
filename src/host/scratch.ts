import { lstatSync } from "node:fs"
import { join } from "node:path"
import { StopgapError } from "../core/errors.ts"
import { makeFolder } from "./files.ts"

/** For when the home folder is missing, full or read-only. Not TMPDIR, which differs between cron and a login. */
const REFUGE = `/tmp/stopgap-${process.getuid?.()}`

/** Anyone can make a folder in /tmp, so it counts only if it is this user's alone. */
function isRefugeOurs(): boolean {
  const found = lstatSync(REFUGE, { throwIfNoEntry: false })
  return found?.isDirectory() === true && found.uid === process.getuid?.() && (found.mode & 0o077) === 0
}

/** Calls `use` with a private folder `name` under `stateFolder` or, if that fails, under the refuge. */
export function inScratchFolder<Result>(
  stateFolder: string,
  name: string,
  use: (folder: string) => Result,
): Result {
  const under = (parent: string): Result => {
    makeFolder(join(parent, name), 0o700)
    return use(join(parent, name))
  }
  try {
    return under(stateFolder)
  } catch (cause) {
    makeFolder(REFUGE, 0o700)
    if (isRefugeOurs()) return under(REFUGE)
    throw new StopgapError(`Cannot write to ${stateFolder}.`, "Set XDG_STATE_HOME to a writable folder.", {
      cause,
    })
  }
}

/** Every place where `inScratchFolder` may have put `name`. */
export function scratchFolders(stateFolder: string, name: string): string[] {
  return [stateFolder, ...(isRefugeOurs() ? [REFUGE] : [])].map((parent) => join(parent, name))
}
