/** 1234567 as "1,234,567". Written out because loading Intl costs a third of a run's start-up. */
export function figure(value: number): string {
  return String(value).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","))
}

/** "1 row", "1,200 rows". */
export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`
}

/** "a", "a and b", "a, b and c"; past `most`, "a, b and 3 more". */
export function listed(items: readonly string[], most: number = Number.POSITIVE_INFINITY): string {
  const shown = items.length > most ? [...items.slice(0, most), `${figure(items.length - most)} more`] : items
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`
}

export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…` : text
}

/** Gives a clause its capital and its full stop. */
export function asSentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}${/[.!?…]$/.test(clause) ? "" : "."}`
}

/** The order of UTF-8 bytes, whatever the locale. `<` would put an emoji before U+FFFD, where a database puts it after. */
export function byCodePoint(a: string, b: string): number {
  if (a === b) return 0
  let at = 0
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++
  return Math.sign((a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1))
}
