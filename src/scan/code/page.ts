import type { Place } from "../model.ts"
import { isRecords, pathFrom, placesIn } from "../paths.ts"
import type { Trail } from "../trail.ts"

const COMMENT = /<!--[\s\S]*?(?:-->|$)/g
const SCRIPT = /(<script\b[^<>]*>)([\s\S]*?)(?:<\/script|$)/gi
const ATTRIBUTE = /\s(src|href|data[\w-]*)\s*=\s*["']([^"'<>{}?#\s]+)/gi

/** What a page loads, by its scripts and its tags. */
export function readPage(html: string, origin: Place, trail: Trail): void {
  const bare = html.replace(COMMENT, (comment) => comment.replace(/./g, " "))
  const at = placesIn(bare, origin)
  for (const { 1: tag = "", 2: code = "", index } of bare.matchAll(SCRIPT)) {
    trail.readCode(code, "javascript", at(index + tag.length), { cwd: "", variables: {} })
  }
  for (const { 1: attribute, 2: address = "", index } of bare.matchAll(ATTRIBUTE)) {
    // A link to another page is no reading of it, but a download of rows is.
    const isRead = attribute === "href" ? isRecords(address) : /\.\w+$/.test(address)
    if (isRead && !address.startsWith("//")) trail.touch("reads", pathFrom("", address), at(index + 1))
  }
}
