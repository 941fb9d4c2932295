import { SECOND } from "../../../core/time.ts"

const TOAST_LIFE = { good: 4 * SECOND, bad: 12 * SECOND }

let toastTimer: number | undefined

function toast(tone: keyof typeof TOAST_LIFE, text: string): void {
  const element = document.getElementById("toast")
  if (!element) return
  element.className = tone
  element.textContent = text
  clearTimeout(toastTimer)
  toastTimer = window.setTimeout(() => element.replaceChildren(), TOAST_LIFE[tone])
}

/** A field whose name ends in [] is a list. */
function bodyOf(fields: FormData): object {
  return Object.fromEntries(
    [...fields].map(([name, value]) =>
      name.endsWith("[]") ? [name.slice(0, -2), fields.getAll(name)] : [name, value],
    ),
  )
}

/** Resolves to what went wrong, if anything did. */
async function post(form: HTMLFormElement, submitter: HTMLElement | null): Promise<string | undefined> {
  try {
    // A button named "action" hides the form's property of that name.
    const reply = await fetch(form.getAttribute("action") ?? "", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(bodyOf(new FormData(form, submitter))),
    })
    if (reply.ok) return undefined
    const { error, next } = await reply.json()
    return `${error} ${next ?? ""}`
  } catch {
    return "The server did not answer, so this may not have been done."
  }
}

export function handleActions(refresh: () => Promise<void>): void {
  const underWay = new WeakSet<HTMLFormElement>()
  document.addEventListener("submit", async (event) => {
    const form = event.target
    if (!(form instanceof HTMLFormElement) || form.dataset.done === undefined) return
    event.preventDefault()
    const { done, confirm: question } = form.dataset
    if (underWay.has(form) || (question && !confirm(question))) return
    underWay.add(form)
    const problem = await post(form, event.submitter)
    form.closest("details")?.removeAttribute("open")
    toast(problem ? "bad" : "good", problem ?? done)
    // If this fails, so will the next pulse, which then says so.
    await refresh().catch(() => {})
    underWay.delete(form)
  })
}
