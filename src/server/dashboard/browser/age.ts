// <stopgap-age dataset="groceries">: a dataset's age on anyone's page.
import { type AgeBasis, ageLine } from "../../../core/age-line.ts"
import { MINUTE, SECOND } from "../../../core/time.ts"

const TAG = "stopgap-age"
const LONGEST_WAIT = 10 * SECOND
/** Specificity is nil, so that any rule of the page's own wins. */
const STYLE = `:where(${TAG}[state]:not([state=fresh],[state=unknown])){color:light-dark(#c1352b,#ff8f85);font-weight:600}`

const script = document.currentScript as HTMLScriptElement | null

function addressOf(dataset: string): string {
  return new URL(`age/${encodeURIComponent(dataset)}.json`, script?.src).href
}

class StopgapAge extends HTMLElement {
  #timer: number | undefined
  readonly #update = (): void => void this.#show()

  connectedCallback(): void {
    this.#update()
    this.#timer = window.setInterval(this.#update, MINUTE)
    // Timers stop while a phone sleeps.
    document.addEventListener("visibilitychange", this.#update)
  }

  disconnectedCallback(): void {
    clearInterval(this.#timer)
    document.removeEventListener("visibilitychange", this.#update)
  }

  async #basis(): Promise<AgeBasis | null> {
    const written = this.getAttribute("basis")
    if (written) return JSON.parse(written)
    const address = this.getAttribute("src") ?? addressOf(this.getAttribute("dataset") ?? "")
    const reply = await fetch(address, { cache: "no-store", signal: AbortSignal.timeout(LONGEST_WAIT) })
    return reply.ok ? (await reply.json()).basis : null
  }

  async #show(): Promise<void> {
    const { state, sentence, warning } = ageLine(await this.#basis().catch(() => null), Date.now())
    this.setAttribute("state", state)
    this.textContent = warning ? `${sentence} ${warning}` : sentence
  }
}

if (!customElements.get(TAG)) {
  customElements.define(TAG, StopgapAge)
  const sheet = new CSSStyleSheet()
  sheet.replaceSync(STYLE)
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet]
}

// <script src="…/age.js" data-dataset="groceries"> puts the line where the script stands.
if (script?.dataset.dataset) {
  const line = document.createElement(TAG)
  line.setAttribute("src", addressOf(script.dataset.dataset))
  script.after(line)
}
