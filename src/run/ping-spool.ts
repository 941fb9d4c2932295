// The finish pings of `run --ping`. Each is on disk before it is sent, and goes only once a server has answered it.
import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { StopgapError } from "../core/errors.ts"
import { shortHash } from "../core/hash.ts"
import { newId } from "../core/ids.ts"
import { type Duration, type Instant, MINUTE, SECOND } from "../core/time.ts"
import { spellWrapperNote, WRAPPER_HEADER, type WrapperNote } from "../core/wrapper-note.ts"
import { readIfPresent, removeQuietly, writeAtomically } from "../host/files.ts"
import { requestHttp } from "../host/http.ts"
import { tryLock } from "../host/lock.ts"
import { pause } from "../host/pause.ts"
import { inScratchFolder, scratchFolders } from "../host/scratch.ts"
import type { Setting } from "../project.ts"

export interface OutgoingPing {
  readonly url: string
  readonly body: string
  /** When it happened, by this machine's clock. */
  readonly at: Instant
  readonly note: Omit<WrapperNote, "age">
}

type Place = Pick<Setting, "stateFolder" | "clock">

const MOST_SPOOLED = 1000
const REQUEST_TIMEOUT: Duration = 30 * SECOND
const RESEND_EVERY: Duration = 5 * SECOND
/** Outlasts a server's restart or reboot. */
const RESEND_FOR: Duration = 15 * MINUTE

/** The server has read the ping and will never take it. */
class PingRefused extends StopgapError {}
/** Something has answered that it does not take this URL, which says nothing of the others. */
class PathRefused extends StopgapError {}

export async function sendPing(
  { clock }: Place,
  { url, body, at, note }: OutgoingPing,
  signal?: AbortSignal,
): Promise<void> {
  const headers = {
    "content-type": "text/plain; charset=utf-8",
    [WRAPPER_HEADER]: spellWrapperNote({ ...note, age: clock() - at }),
  }
  const reply = await requestHttp({ url, body, headers, timeout: REQUEST_TIMEOUT, signal })
  if (reply.status < 300) return
  const answer = `${new URL(url).host} answered ${reply.status}.`
  // Any other 404 may come from a proxy whose server is away.
  const isFinal =
    [400, 409, 413].includes(reply.status) || (reply.status === 404 && reply.body === "not found")
  if (reply.status >= 500 || reply.status === 429) throw new StopgapError(answer)
  throw new (isFinal ? PingRefused : PathRefused)(answer, "Check the URL against `stopgap url`.")
}

/** The pings that wait for one server, which may be those of several jobs. */
export class PingSpool {
  private readonly name: string

  constructor(
    private readonly place: Place,
    origin: string,
  ) {
    this.name = join("pings", shortHash(origin))
  }

  /** Returns how many of the oldest had to make room. */
  add(ping: OutgoingPing): number {
    inScratchFolder(this.place.stateFolder, this.name, (folder) =>
      writeAtomically(join(folder, `${newId(ping.at)}.json`), JSON.stringify(ping), 0o600),
    )
    const surplus = this.files().slice(0, -MOST_SPOOLED)
    surplus.forEach(removeQuietly)
    return surplus.length
  }

  /**
   * Sends all, oldest first, and tells `onRefused` of each that never can go. Rejects if the server is away.
   * Resolves to the paths that it does not take, each with its answer. Their pings stay.
   */
  async flush(onRefused: (error: unknown) => void, signal?: AbortSignal): Promise<Map<string, Error>> {
    const held = new Map<string, Error>()
    const send = async (ping: OutgoingPing): Promise<boolean> => {
      const { pathname } = new URL(ping.url)
      try {
        if (!held.has(pathname)) await sendPing(this.place, ping, signal)
      } catch (error) {
        if (!(error instanceof PathRefused)) throw error
        held.set(pathname, error)
      }
      return !held.has(pathname)
    }
    for (const file of this.files()) {
      const written = readIfPresent(file)
      try {
        if (written !== undefined && !(await send(JSON.parse(written)))) continue
      } catch (error) {
        if (!(error instanceof PingRefused || error instanceof SyntaxError)) throw error
        onRefused(error)
      }
      removeQuietly(file)
    }
    return held
  }

  /** Flushes until the server is back, or has been away for long. Only one process stays to try again. */
  async resend(onRefused: (error: unknown) => void): Promise<void> {
    const { stateFolder, clock } = this.place
    const isFlushed = (): Promise<boolean> => this.flush(onRefused).then(Boolean, () => false)
    if (await isFlushed()) return
    const attempt = inScratchFolder(stateFolder, this.name, (folder) => tryLock(folder, clock()))
    if (!("lock" in attempt)) return
    for (let waited = 0; waited < RESEND_FOR; waited += RESEND_EVERY) {
      await pause(RESEND_EVERY)
      if (await isFlushed()) break
    }
    attempt.lock.release()
  }

  private files(): string[] {
    return scratchFolders(this.place.stateFolder, this.name)
      .filter((folder) => existsSync(folder))
      .flatMap((folder) =>
        readdirSync(folder)
          .filter((name) => name.endsWith(".json"))
          .sort()
          .map((name) => join(folder, name)),
      )
  }
}
