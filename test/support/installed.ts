import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"

/**
 * The path of a program that a suite needs, for `describe.skipIf(!path)`.
 * A missing one is named; under CI it fails, so that nothing is skipped there unseen.
 */
export function installed(
  program: string,
  suite: string,
  alsoIn: readonly string[] = [],
): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", ...alsoIn]
  const path = folders.map((folder) => join(folder, program)).find((candidate) => existsSync(candidate))
  if (path) return path
  if (process.env.CI === "true") throw new Error(`${suite} needs ${program}, which is not installed.`)
  process.stderr.write(`Skipped: ${suite}, because ${program} is not installed.\n`)
  return undefined
}
