import { FAILSAFE_SCHEMA, load, Type, YAMLException } from "js-yaml"
import { isObject, type Json, type JsonObject } from "./exact-json.ts"
import { readSimpleYaml } from "./simple-yaml.ts"

export type Note =
  | { readonly properties: JsonObject; readonly body: string; readonly doubt?: string }
  | { readonly problem: string }

const OPENING = /^---[ \t]*(?:\r\n|\n|\r)/
const CLOSING = /^(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|$)/m
const LINE_END = /\r\n|\n|\r/
const STARTS_WITH_PROPERTY = /^\s*[\p{L}_][\p{L}\d_-]*:(\s|$)/u
const NULL = /^(~|null|Null|NULL)$/
const LEAD = String.raw`^([ \t]*(?:- +)?[^\s"'#:[{-][^:\n]*: +|[ \t]*- +)`
const LINKS = new RegExp(String.raw`${LEAD}(!?\[\[[^[\n].*\]\])[ \t]*$`, "gm")
const WITH_COLON = /^([^\s"'#:-][^:\n]*: +)([^\s"'[{|>].*:(?: .*)?)$/gm
const TEMPLATE_CODE = /^([^\s"'#:][^:\n]*: +|- +)?(<%|\{\{|\{%)/m
const SEVERAL_LINKS = /: +\[\[[^\]\n]*\]\], *\[\[/
const LONGEST_HEADER = 2 ** 20
const MOST_VALUES = 100_000

/** Every value stays as it was written: 1.10 and 007 are not numbers, and 2026-02-31 is not in March. */
const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type("tag:yaml.org,2002:null", {
      kind: "scalar",
      resolve: (text) => NULL.test(text),
      construct: () => null,
    }),
  ],
})

function quoting(header: string, values: RegExp): string {
  return header.replace(values, (_, lead: string, value: string) => lead + JSON.stringify(value.trim()))
}

/** Aliases can make a few lines stand for billions of values, or for themselves. */
function isOfSaneSize(root: Json): boolean {
  const values = [root]
  for (const value of values) {
    if (typeof value === "object" && value !== null)
      for (const item of Object.values(value)) values.push(item)
    if (values.length > MOST_VALUES) return false
  }
  return true
}

function parseYaml(header: string): Json | YAMLException {
  try {
    return (load(header, { schema: SCHEMA }) ?? {}) as Json
  } catch (error) {
    if (error instanceof YAMLException) return error
    throw error
  }
}

function withYaml(written: string, body: string, whole: string): Note {
  if (written.length > LONGEST_HEADER) return { problem: "its front matter is over 1 MiB" }
  if (TEMPLATE_CODE.test(written)) return { problem: "its front matter holds template code" }
  // To YAML, the link [[Ops]] is a list in a list.
  const header = quoting(written.split(LINE_END).join("\n"), LINKS)
  const strict = parseYaml(header)
  const isStrict = !(strict instanceof YAMLException)
  const properties = isStrict ? strict : parseYaml(quoting(header, WITH_COLON))
  if (properties instanceof YAMLException) {
    return {
      problem: `its front matter is not YAML: ${properties.reason} in line ${(properties.mark?.line ?? 0) + 2}`,
    }
  }
  // Prose between two rules is no front matter.
  if (!isObject(properties)) return { properties: {}, body: whole }
  if (header.includes("*") && !isOfSaneSize(properties))
    return { problem: "its aliases stand for too many values" }
  const doubt = !isStrict
    ? "a value with a colon in it has no quotes"
    : SEVERAL_LINKS.test(written)
      ? "several links stand in one value, and not in a list"
      : undefined
  return { properties, body, doubt }
}

/** Splits a Markdown note into its properties and its body. */
export function parseNote(text: string): Note {
  const opening = OPENING.exec(text)
  if (!opening) return { properties: {}, body: text }
  const rest = text.slice(opening[0].length)
  const closing = CLOSING.exec(rest)
  if (!closing) {
    return STARTS_WITH_PROPERTY.test(rest)
      ? { problem: "its front matter has no closing ---" }
      : { properties: {}, body: text }
  }
  const header = rest.slice(0, closing.index)
  const body = rest.slice(closing.index + closing[0].length)
  const properties = readSimpleYaml(header)
  return properties ? { properties, body } : withYaml(header, body, text)
}
