import { readlinkSync } from "node:fs"
import type { Zone } from "../core/calendar.ts"

export function hostName(): string {
  return process.env.STOPGAP_HOST || process.getBuiltinModule("node:os").hostname()
}

export function userName(): string {
  const { SUDO_USER, LOGNAME, USER } = process.env
  const fromEnvironment = SUDO_USER || LOGNAME || USER
  if (fromEnvironment) return fromEnvironment
  try {
    return process.getBuiltinModule("node:os").userInfo().username
  } catch {
    return `uid ${process.getuid?.()}` // Containers often run under an id that has no name.
  }
}

/** The host's zone. Intl knows it too, but takes 9 ms to load, so it is asked only when the name is not in plain sight. */
export function hostZone(): Zone {
  const name = process.env.TZ ?? linkedZone()
  if (name !== undefined && /^(Etc\/)?UTC$/.test(name)) return "UTC"
  if (name !== undefined && /^[A-Z][a-z]+\/[\w/+-]+$/.test(name)) return name
  return new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC"
}

function linkedZone(): string | undefined {
  try {
    return readlinkSync("/etc/localtime").split("zoneinfo/")[1]
  } catch {
    return undefined
  }
}
