import { lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { shortHash } from "../core/hash.ts"
import { hostName } from "../host/machine.ts"
import { processes } from "../host/processes.ts"

/** A process that was killed could not remove its own, and they may hold gigabytes of rows. */
function removeAbandoned(prefix: string): void {
  try {
    for (const name of readdirSync(tmpdir()).filter((each) => each.startsWith(prefix))) {
      const path = join(tmpdir(), name)
      const pid = Number.parseInt(name.slice(prefix.length), 10)
      if (lstatSync(path).uid === process.getuid?.() && !processes.one(pid))
        rmSync(path, { recursive: true, force: true })
    }
  } catch {
    // Another process is tidying too, or the folder cannot be listed. Neither is a reason not to read.
  }
}

/** A private folder, named after its process and its host, since containers may share a temporary folder. */
export function makeScratchFolder(): string {
  const prefix = `stopgap-scratch-${shortHash(hostName())}-`
  removeAbandoned(prefix)
  return mkdtempSync(join(tmpdir(), `${prefix}${process.pid}-`))
}
