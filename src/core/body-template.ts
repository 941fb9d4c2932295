import { headline, type Message, severityOf, wholeText } from "./message.ts"
import { own } from "./names.ts"
import { isoTime } from "./time.ts"

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json }

const FIELDS: Readonly<Record<string, (message: Message) => string>> = {
  id: ({ id }) => id,
  channel: ({ channel }) => channel,
  kind: ({ kind }) => kind,
  body: ({ body }) => body,
  title: headline,
  text: wholeText,
  severity: severityOf,
  incident: ({ id, details }) => details.incident ?? id,
  status: ({ details }) => (details.recovery ? "resolved" : "firing"),
  at: ({ createdAt }) => isoTime(createdAt),
}
const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g

export const TEMPLATE_FIELDS: readonly string[] = Object.keys(FIELDS)

export function unknownFields(template: Json): string[] {
  const used = [...JSON.stringify(template).matchAll(PLACEHOLDER)].map(([, name = ""]) => name)
  return used.filter((name) => !TEMPLATE_FIELDS.includes(name))
}

/**
 * Fills each `{{field}}` inside the template's strings, so no value can change its structure.
 * `expand` sees only the template's own text: a `${NAME}` in a message stays as it is.
 */
export function fillTemplate(template: Json, message: Message, expand: (text: string) => string): Json {
  const fill = (part: Json): Json => fillTemplate(part, message, expand)
  if (typeof template === "string") {
    return expand(template).replace(
      PLACEHOLDER,
      (whole, name: string) => own(FIELDS, name)?.(message) ?? whole,
    )
  }
  if (typeof template !== "object" || template === null) return template
  if (Array.isArray(template)) return template.map(fill)
  return Object.fromEntries(Object.entries(template).map(([key, part]) => [key, fill(part)]))
}
