import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, renameSync } from "node:fs"
import { dirname, join } from "node:path"
import { makeFolder } from "../host/files.ts"

const MADE_AT_ONCE = 64

/**
 * A job's first run needs a FIFO, and making one means starting a program. A scheduler may meet thousands of
 * first runs in a minute, so they are made in bulk, beside the jobs' folders, and moved into place.
 */
export function takeSpareFifo(jobFolder: string, name: string): void {
  const path = join(jobFolder, name)
  if (existsSync(path)) return
  const spares = join(dirname(jobFolder), ".spare")
  try {
    makeFolder(spares, 0o700)
    const [spare] = readdirSync(spares)
    const fresh = Array.from({ length: MADE_AT_ONCE }, (_, index) => String(index))
    if (spare === undefined) execFileSync("mkfifo", ["-m", "600", ...fresh], { cwd: spares, stdio: "ignore" })
    renameSync(join(spares, spare ?? "0"), path)
  } catch {
    // Another process took it first. Opening the FIFO makes one.
  }
}
