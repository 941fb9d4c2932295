import type { Identity } from "../core/identity.ts"
import { hostName } from "./machine.ts"
import { processes } from "./processes.ts"

let own: Identity | undefined

export function ownIdentity(): Identity {
  own ??= {
    host: hostName(),
    pidSpace: processes.pidSpace(),
    pid: process.pid,
    start: processes.one(process.pid)?.start ?? "",
  }
  return own
}

/** Undefined when the process has already ended. */
export function identityOf(pid: number): Identity | undefined {
  const start = processes.one(pid)?.start
  return start === undefined ? undefined : { ...ownIdentity(), pid, start }
}

/** Undefined for a process of another host, boot or container, which cannot be seen from here: only a lease can tell. */
export function isAlive({ host, pidSpace, pid, start }: Identity): boolean | undefined {
  if (host !== ownIdentity().host || pidSpace !== ownIdentity().pidSpace) return undefined
  return processes.one(pid)?.start === start
}
