import type { MarkdownIt } from "markdown-it"

/** Where a link to another note leads, given its target as written. */
export type NoteLink = (target: string) => string

const WIKI_LINK = /^\[\[([^\]|#\n]{1,300})(?:#[^\]|\n]{0,300})?(?:\|([^\]\n]{1,300}))?\]\]/
const OTHER_NOTE = /^(?![a-z][a-z\d+.-]*:|\/\/)([^#?]+\.md)(?:#.*)?$/i

function linkNotes(markdown: MarkdownIt, noteLink: NoteLink): void {
  markdown.inline.ruler.before("link", "wiki-link", (state, isSilent) => {
    if (!state.src.startsWith("[[", state.pos)) return false
    const [whole, target = "", label = target] =
      WIKI_LINK.exec(state.src.slice(state.pos, state.posMax)) ?? []
    if (!whole) return false
    if (!isSilent) {
      state.push("link_open", "a", 1).attrSet("href", noteLink(target))
      state.push("text", "", 0).content = label
      state.push("link_close", "a", -1)
    }
    state.pos += whole.length
    return true
  })
  const normalize = markdown.normalizeLink.bind(markdown)
  markdown.normalizeLink = (url) => {
    const note = OTHER_NOTE.exec(url)?.[1]
    return note ? noteLink(markdown.normalizeLinkText(note)) : normalize(url)
  }
}

/** HTML in the note stays text, a script's address is not linked, and an image becomes a link, so nothing is fetched. */
export async function renderMarkdown(text: string, noteLink: NoteLink): Promise<string> {
  const { default: createMarkdown } = await import("markdown-it")
  const markdown = createMarkdown({ html: false }).disable("image")
  linkNotes(markdown, noteLink)
  return markdown.render(text)
}
