import { byCodePoint } from "../../core/words.ts"

export type Json = null | boolean | number | string | readonly Json[] | JsonObject
export type JsonObject = { readonly [key: string]: Json }

/** A noncharacter, which Unicode keeps for a program's own use. It starts a string that stands for a number. */
const NUMBER_MARK = "\ufdd0"
/** Also one that never ends, or the search would start again at each quote inside it. */
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`
const STRINGS_AND_NUMBERS = new RegExp(
  String.raw`${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|NaN|-?Infinity`,
  "g",
)
const STRINGS_AND_BRACKETS = new RegExp(String.raw`${STRING}|[[\]{}]`, "g")
const MARKED_NUMBERS = new RegExp(`"${NUMBER_MARK}([^"]+)"`, "g")
/** Finds every number that a double might not give back as it was written, and a few others. */
const MAY_CHANGE =
  /(?:^|[:,[])\s*-?(?:NaN|Infinity|[\d.]{16}|\d+\.\d*0(?!\d)|[\d.]+[eE]|0\.0{6}|(?<=-)0(?!\.))/

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

export function isList(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value)
}

/**
 * JSON.parse, except that 1.10 and 9007199254740993 keep their digits, and Python's NaN and Infinity are numbers too.
 * Read them with `numberIn`.
 */
export function parseExactly(text: string): Json {
  if (!MAY_CHANGE.test(text)) return JSON.parse(text)
  return JSON.parse(
    text.replace(STRINGS_AND_NUMBERS, (token) =>
      token.startsWith('"') || (String(Number(token)) === token && /\d/.test(token))
        ? token
        : `"${NUMBER_MARK}${token}"`,
    ),
  )
}

/** A number as it was written; undefined for any other value. */
export function numberIn(value: Json): string | undefined {
  if (typeof value === "number") return String(value)
  return typeof value === "string" && value.startsWith(NUMBER_MARK) ? value.slice(1) : undefined
}

/** With sorted keys, so that equal values have equal text. */
export function stringifyExactly(value: Json): string {
  const sorted = (_: string, item: Json): Json =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => byCodePoint(a, b))) : item
  return JSON.stringify(value, sorted).replace(MARKED_NUMBERS, (_, number: string) =>
    /\d/.test(number) ? number : `"${number}"`,
  )
}

/** Splits lists and objects that follow one another, as jq prints them. `isOpen` says that the last one never ends. */
export function splitDocuments(text: string): { documents: string[]; isOpen: boolean } {
  const documents: string[] = []
  let [depth, start] = [0, 0]
  for (const { 0: token, index } of text.matchAll(STRINGS_AND_BRACKETS)) {
    if (token === "[" || token === "{") depth++
    else if ((token === "]" || token === "}") && --depth === 0) {
      documents.push(text.slice(start, index + 1))
      start = index + 1
    }
  }
  const rest = text.slice(start)
  return { documents: rest.trim() ? [...documents, rest] : documents, isOpen: depth > 0 }
}
