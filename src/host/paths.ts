import { isAbsolute, join, resolve } from "node:path"

export type Environment = Readonly<Record<string, string | undefined>>

function home(env: Environment): string {
  return env.HOME || process.getBuiltinModule("node:os").homedir()
}

/** A path as a config or a user writes it, with `~` for the home folder. */
export function resolvePath(from: string, path: string): string {
  return resolve(
    from,
    path.replace(/^~(?=\/|$)/, () => home(process.env)),
  )
}

const XDG_DEFAULTS = { CONFIG: ".config", STATE: ".local/state", CACHE: ".cache" }

/** Stopgap's folder under an XDG base directory. The specification says to ignore a relative one. */
export function userFolder(kind: keyof typeof XDG_DEFAULTS, env: Environment = process.env): string {
  const base = env[`XDG_${kind}_HOME`]
  return join(base && isAbsolute(base) ? base : join(home(env), XDG_DEFAULTS[kind]), "stopgap")
}
