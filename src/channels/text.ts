import type { Message } from "../core/message.ts"

const GAP = "\n[…]\n"
const WORD_JOINER = "\u2060"

/** Chat services refuse a message with nothing in it, so its id stands in. */
export function orId(text: string, { id }: Message): string {
  return text.trim() ? text : id
}

/**
 * The most of `text` that `fits` accepts. The middle goes, because a notice ends with the next step
 * and a job's output with its error.
 */
export function fitted(text: string, fits: (candidate: string) => boolean): string {
  if (fits(text)) return text
  const keeping = (each: number): string =>
    text.slice(0, each).replace(/[\ud800-\udbff]$/, "") +
    GAP +
    text.slice(text.length - each).replace(/^[\udc00-\udfff]/, "")
  let most = 0
  for (let step = 2 ** Math.floor(Math.log2(text.length / 2)); step >= 1; step /= 2) {
    if (2 * (most + step) < text.length && fits(keeping(most + step))) most += step
  }
  return keeping(most)
}

/** Escapes text, and cuts it so that it is at most `most` UTF-16 units long once escaped. */
export function escapedWithin(text: string, most: number, escaped: (text: string) => string): string {
  return escaped(fitted(text, (candidate) => candidate.length <= most && escaped(candidate).length <= most))
}

/** For a service with no way to switch mentions off: an invisible character breaks `@name` and `<!channel>`. */
export function withoutMentions(text: string): string {
  return text.replace(/(?<!\w)@(?=[\w&!])|<(?=[!#])/g, `$&${WORD_JOINER}`)
}

/** An id as a header can carry it: printable ASCII as it is, the rest and `%` percent-encoded. */
export function headerSafe(id: string): string {
  return id.replace(/[^\x20-\x24\x26-\x7e]+/g, encodeURIComponent)
}
