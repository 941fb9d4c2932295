// Tips and short cuts for a pointer. All that they say or lead to is also in the page's text and links.
const MARGIN = 8

function closest(target: EventTarget | null, selector: string): HTMLElement | null {
  return target instanceof Element ? target.closest(selector) : null
}

function place(tip: HTMLElement, anchor: Element): void {
  const { left, width, top, bottom } = anchor.getBoundingClientRect()
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - MARGIN
  const above = top - tip.offsetHeight - MARGIN
  tip.style.left = `${Math.max(MARGIN, Math.min(furthest, left + (width - tip.offsetWidth) / 2))}px`
  tip.style.top = `${above > 0 ? above : bottom + MARGIN}px`
}

export function handlePointer(): void {
  const tip = Object.assign(document.createElement("div"), { id: "tip", hidden: true, ariaHidden: "true" })
  document.body.append(tip)

  document.addEventListener("pointerover", ({ target }) => {
    const anchor = closest(target, "[data-tip]")
    tip.hidden = !anchor
    if (!anchor) return
    tip.textContent = anchor.dataset.tip ?? ""
    place(tip, anchor)
  })
  const hideTip = (): void => void tip.toggleAttribute("hidden", true)
  document.addEventListener("scroll", hideTip, { passive: true })
  document.addEventListener("keydown", hideTip)

  document.addEventListener("click", ({ target }) => {
    for (const menu of document.querySelectorAll("details.menu[open]")) {
      if (menu !== closest(target, "details.menu")) menu.removeAttribute("open")
    }
    const href = closest(target, "a, [data-href]")?.dataset.href
    if (href && !getSelection()?.toString()) location.assign(href)
  })
}
