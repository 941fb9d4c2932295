// Keeps every age on the page true while it stands open.
import { ageLine } from "../../../core/age-line.ts"
import { ago, HOUR, SECOND } from "../../../core/time.ts"

const TICK = 5 * SECOND
const SNAPSHOT_LIFE = HOUR

export interface PageClock {
  /** Call it when the page has been rendered afresh. */
  reset(): void
}

function write(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text
}

export function setOutdated(isOutdated: boolean): void {
  document.body.classList.toggle("is-outdated", isOutdated)
}

export function keepCounting(page: HTMLElement): PageClock {
  const isSnapshot = page.dataset.revision === undefined
  const renderedAt = (): number => Date.parse(page.dataset.at ?? "")
  /** A live page goes by the server's clock, whatever this device's says. */
  let skew = 0

  function tick(): void {
    const now = Date.now() + skew
    for (const time of page.querySelectorAll<HTMLTimeElement>("time[data-ago]"))
      write(time, ago(Date.parse(time.dateTime), now))
    for (const age of page.querySelectorAll<HTMLElement>("[data-basis]")) {
      const { state, sentence } = ageLine(JSON.parse(age.dataset.basis ?? ""), now)
      age.dataset.state = state
      write(age, sentence)
    }
    if (isSnapshot) setOutdated(now - renderedAt() > SNAPSHOT_LIFE)
  }
  function reset(): void {
    if (!isSnapshot) skew = renderedAt() - Date.now()
    tick()
  }

  reset()
  setInterval(tick, TICK)
  return { reset }
}
