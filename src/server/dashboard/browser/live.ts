// Asks the server whether anything has changed, and patches the page in place when it has.
import morphdomModule from "morphdom"
import { SECOND } from "../../../core/time.ts"
import { type PageClock, setOutdated } from "./clock.ts"
import { REFRESH_HEADER } from "./protocol.ts"

// Its types describe the CommonJS file, but the module that is bundled exports the function itself.
const morphdom = morphdomModule as unknown as typeof morphdomModule.default

const PULSE = 2 * SECOND
/** Findings also open by the mere passing of time. */
const LONGEST_UNREFRESHED = 15 * SECOND
const LONGEST_WAIT = 10 * SECOND
/** One failure may be a restart, or a phone changing networks. */
const FAILURES_TOLERATED = 1

async function fetchPage(address: string, options: RequestInit = {}): Promise<Document> {
  const reply = await fetch(address, options)
  // The login has run out, and the form for a new one is at the same address.
  if (reply.status === 401) location.reload()
  if (!reply.ok && reply.status !== 404) throw new Error(`The server answered ${reply.status}.`)
  return new DOMParser().parseFromString(await reply.text(), "text/html")
}

/** What the reader is in the middle of stays as it is, and so do rows whose dataset has not changed. */
function mayPatch(shown: HTMLElement, fresh: HTMLElement): boolean {
  if (shown.matches("select, input:not([type=hidden])")) return false
  if (shown instanceof HTMLDetailsElement) fresh.toggleAttribute("open", shown.open)
  return shown.dataset.version === undefined || shown.dataset.version !== fresh.dataset.version
}

async function fillRows(): Promise<void> {
  const slot = document.querySelector<HTMLElement>("#rows[aria-busy]:not([data-asked])")
  if (!slot?.dataset.from) return
  slot.toggleAttribute("data-asked", true)
  const filled = (await fetchPage(slot.dataset.from).catch(() => undefined))?.getElementById("rows")
  if (filled) slot.replaceWith(filled)
  else slot.removeAttribute("data-asked")
}

/** Returns a way to refresh the page at once. */
export function keepLive(page: HTMLElement, clock: PageClock): () => Promise<void> {
  let refreshedAt = Date.now()
  let failures = 0

  async function refresh(): Promise<void> {
    const fresh = await fetchPage(location.href, {
      headers: { [REFRESH_HEADER]: "1" },
      signal: AbortSignal.timeout(LONGEST_WAIT),
    })
    const freshPage = fresh.getElementById("page")
    // A proxy's own page, for one.
    if (!freshPage) throw new Error("The answer was not a page of the dashboard.")
    morphdom(page, freshPage, { onBeforeElUpdated: mayPatch })
    document.title = fresh.title
    const icon = fresh.querySelector("link[rel=icon]")
    if (icon) morphdom(document.querySelector("link[rel=icon]") ?? icon, icon)
    refreshedAt = Date.now()
    clock.reset()
    void fillRows()
  }

  async function hasChanged(): Promise<boolean> {
    const reply = await fetch("/pulse", { signal: AbortSignal.timeout(LONGEST_WAIT) })
    return (await reply.text()) !== page.dataset.revision
  }

  async function beat(): Promise<void> {
    try {
      const isDue = failures > 0 || Date.now() - refreshedAt > LONGEST_UNREFRESHED
      if (!document.hidden && (isDue || (await hasChanged()))) await refresh()
      if (!document.hidden) failures = 0
    } catch {
      failures++
    }
    setOutdated(failures > FAILURES_TOLERATED)
    setTimeout(beat, PULSE)
  }

  void fillRows()
  setTimeout(beat, PULSE)
  return refresh
}
