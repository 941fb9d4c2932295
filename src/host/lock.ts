import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { shortHash } from "../core/hash.ts"
import type { Identity } from "../core/identity.ts"
import { removeQuietly } from "./files.ts"
import { identityOf, isAlive, ownIdentity } from "./identity.ts"

/**
 * A lock on this host that is held while its owner or the owner's child lives. Each contender writes a file of
 * its own and then looks for others, so at most one wins and no file is ever taken over. The file's name says who
 * wrote it; its lines say since when it has held the lock, then which children it has started.
 */
export interface HostLock {
  /** Also the place for the holder's other files. */
  readonly folder: string
  readonly file: string
  /** The names of the files that were in the folder when the lock was taken. */
  readonly found: readonly string[]
  addChild(pid: number): void
  release(): void
}

export type LockAttempt =
  | { readonly lock: HostLock }
  /** `heldSince` is missing when the other is only contending too: both should try again shortly. */
  | { readonly heldSince?: number }

const LOCK_FILE = /^([0-9a-f]+)-(\d+)-([0-9a-f]+)-\d+\.lock$/
let attempts = 0

function linesOf(file: string): string[] {
  try {
    return readFileSync(file, "utf8").split("\n").slice(0, -1)
  } catch {
    return [] // Released, or in another user's folder.
  }
}

export function hasLiveChild(file: string): boolean {
  const child = linesOf(file).slice(1).at(-1)
  return child !== undefined && isAlive(JSON.parse(child)) === true
}

function fileName({ pidSpace, pid, start }: Identity, attempt: string | number): string {
  return `${shortHash(pidSpace)}-${pid}-${shortHash(start)}-${attempt}`
}

function isLive(folder: string, name: string): boolean {
  const writer = identityOf(Number(LOCK_FILE.exec(name)?.[2]))
  return (writer !== undefined && name.startsWith(fileName(writer, ""))) || hasLiveChild(join(folder, name))
}

export function tryLock(folder: string, now: number): LockAttempt {
  const ownName = `${fileName(ownIdentity(), attempts++)}.lock`
  const file = join(folder, ownName)
  writeFileSync(file, "")

  const found = readdirSync(folder)
  for (const name of found) {
    if (name === ownName || !LOCK_FILE.test(name)) continue
    if (isLive(folder, name)) {
      removeQuietly(file)
      const [since] = linesOf(join(folder, name))
      return { heldSince: since === undefined ? undefined : Number(since) }
    }
    removeQuietly(join(folder, name))
  }

  appendFileSync(file, `${now}\n`)
  const addChild = (pid: number): void => {
    const child = identityOf(pid)
    try {
      if (child) appendFileSync(file, `${JSON.stringify(child)}\n`)
    } catch {
      // The child is running already. On a full disk the lock then lasts only as long as its owner.
    }
  }
  return { lock: { folder, file, found, addChild, release: () => removeQuietly(file) } }
}
