import type { Json, JsonObject } from "./exact-json.ts"

const LETTER = String.raw`\w\u00c0-\u1fff`
/** Quoted with no escapes, or plain with nothing in it that means anything to YAML. */
const SCALAR = String.raw`"([^"\\\r\n]*)"|([${LETTER}](?:[${LETTER} .,/()+-]|:(?=\w))*)(?<! )`
const WORDS = String.raw`\[(\w[\w/-]*(?:, ?\w[\w/-]*)*)\]`
const LINE = new RegExp(String.raw`(?:([A-Za-z][\w-]*):|( *)-)(?: +(?:${SCALAR}|${WORDS}))? *\r?\n`, "y")

/**
 * Reads the front matter that most notes have, several times faster than a YAML parser: keys with a text, a list of
 * words, or a list of texts below them. Undefined for anything else.
 */
export function readSimpleYaml(text: string): JsonObject | undefined {
  if (/null/i.test(text)) return undefined
  const properties: Record<string, Json> = {}
  let list: { key: string; items: Json[]; indent?: string } | undefined
  for (LINE.lastIndex = 0; LINE.lastIndex < text.length; ) {
    const line = LINE.exec(text)
    if (!line) return undefined
    const [, key, indent, quoted, plain, words] = line
    const value = quoted ?? plain ?? words?.split(/, ?/) ?? null
    if (key !== undefined) {
      if (key in properties) return undefined
      properties[key] = value
      list = value === null ? { key, items: [] } : undefined
    } else {
      if (!list || (list.indent ?? indent) !== indent) return undefined
      list.indent = indent
      list.items.push(value)
      properties[list.key] = list.items
    }
  }
  return properties
}
