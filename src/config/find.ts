import { statSync } from "node:fs"
import { dirname, join } from "node:path"
import { type Environment, resolvePath, userFolder } from "../host/paths.ts"

/** Named as the config, this turns the search off. */
export const NO_CONFIG = "/dev/null"

const FILE_NAMES = ["stopgap.yaml", "stopgap.yml"]

/** A config runs commands, so one that another user left in a shared folder such as /tmp is passed over. */
function trustedConfigIn(folder: string): string | undefined {
  return FILE_NAMES.map((name) => join(folder, name)).find((path) => {
    try {
      const owner = statSync(path, { throwIfNoEntry: false })?.uid
      return owner !== undefined && (owner === 0 || owner === process.getuid?.())
    } catch {
      return false // A folder that this user may not enter holds no config of theirs.
    }
  })
}

export function findConfig(named: string | undefined, cwd: string, env: Environment): string | undefined {
  const explicit = named ?? env.STOPGAP_CONFIG
  if (explicit) return explicit === NO_CONFIG ? undefined : resolvePath(cwd, explicit)
  for (let folder = cwd; ; folder = dirname(folder)) {
    const found = trustedConfigIn(folder)
    if (found) return found
    if (folder === dirname(folder)) return trustedConfigIn(userFolder("CONFIG", env))
  }
}
