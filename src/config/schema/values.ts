import * as z from "zod"
import { isZone } from "../../core/calendar.ts"
import { messageOf } from "../../core/errors.ts"
import { isName, NAME_RULE } from "../../core/names.ts"
import { parseDuration } from "../../core/time.ts"

type CamelCase<Key> = Key extends `${infer Head}_${infer Tail}`
  ? `${Head}${Capitalize<CamelCase<Tail>>}`
  : Key
export type CamelKeys<Value> = { [Key in keyof Value as CamelCase<Key>]: Value[Key] }

/** The config is snake_case; the plan is camelCase. Only the top level is renamed. */
export function camelKeys<Value extends object>(value: Value): CamelKeys<Value> {
  const camel = (key: string): string => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [camel(key), item]),
  ) as CamelKeys<Value>
}

/** Text, also where YAML takes it for a number. */
export const text = z
  .union([z.string().min(1, "must not be empty"), z.number()], "must be text")
  .transform(String)

/** Reads text with `parse`, which returns undefined or throws when it cannot. */
export function parsedText<Value>(parse: (written: string) => Value | undefined, expected: string) {
  return text.transform((written, context): Value => {
    let message = `must be ${expected}, not "${written}"`
    try {
      const value = parse(written)
      if (value !== undefined) return value
    } catch (error) {
      message = `must be ${expected}: ${messageOf(error)}`
    }
    context.addIssue({ code: "custom", message })
    return z.NEVER
  })
}

/** One item, or a list of them. */
export function list<Item extends z.ZodType>(item: Item) {
  return z
    .union([z.array(item).readonly(), item])
    .transform((value) => (Array.isArray(value) ? value : [value]) as readonly z.output<Item>[])
}

export const name = parsedText((written) => (isName(written) ? written : undefined), `a name of ${NAME_RULE}`)
export const names = list(name)

export const number = parsedText((written) => {
  const value = Number(written.replaceAll("_", ""))
  return Number.isFinite(value) ? value : undefined
}, "a number")

export function wholeNumber(least: number) {
  return number.refine(
    (value) => Number.isInteger(value) && value >= least,
    `must be a whole number from ${least} up`,
  )
}

export const flag = z.union([z.boolean(), z.stringbool()], "must be true or false")
export const duration = parsedText(
  (written) => (written === "0" ? 0 : parseDuration(written)),
  "a duration with its unit, such as 90s, 10m, 1h30m or 45d",
)
export const positiveDuration = duration.refine((value) => value > 0, "must be longer than nothing")
const zone = parsedText(
  (written) => (isZone(written) ? written : undefined),
  "a time zone, such as Europe/Berlin",
)
export const pattern = parsedText((written) => new RegExp(written) && written, "a regular expression")

/** One of a few words, in any letter case. */
export function choice<const Word extends string>(words: readonly [Word, ...Word[]]) {
  return z.preprocess(
    (written: Word) => (typeof written === "string" ? written.toLowerCase() : written),
    z.enum(words),
  )
}

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String)
export const command = z.union(
  [z.array(word).min(1).readonly(), word.refine((line) => line.trim() !== "", "must not be empty")],
  "must be a shell command, or a list of arguments",
)

/** A volume rule's keys. `max_change` is "25%", a share such as 0.25, or a count from 1 up. */
export const volumeFields = {
  min: number.optional().describe("The least that is allowed."),
  max: number.optional().describe("The most that is allowed. It replaces the learned rule."),
  max_change: parsedText((written) => {
    const amount = Number(written.replace(/\s*%$/, ""))
    if (!(amount >= 0)) return undefined
    if (written.endsWith("%")) return { amount, unit: "percent" as const }
    return amount > 0 && amount < 1
      ? { amount: Number((amount * 100).toPrecision(12)), unit: "percent" as const }
      : { amount, unit: "count" as const }
  }, 'a share such as "25%", or a count')
    .optional()
    .describe(
      'The most that it may differ from the last accepted value: "25%", or a count. It replaces the learned rule.',
    ),
}

/** The keys that jobs and datasets share with the top level, whose values they inherit. */
export const inheritedFields = {
  timezone: zone.optional().describe("An IANA time zone. Default: the host's."),
  notify: names.optional().describe("Channels that are told of findings."),
  remind_every: positiveDuration.optional().describe("Repeat the notice of an open incident this often."),
  alert_after_failures: wholeNumber(1)
    .optional()
    .describe("Tell of failed runs only after this many in a row."),
}

export const was = names.default([]).describe("An earlier name, whose state this one takes over.")

/** The one key of `kinds` that an entry sets, which decides what it is. */
export function kindOf<Kind extends string>(
  entry: Partial<Record<NoInfer<Kind>, unknown>>,
  kinds: readonly Kind[],
  context: z.RefinementCtx,
): Kind | undefined {
  const present = kinds.filter((kind) => entry[kind] !== undefined)
  if (present.length === 1) return present[0]
  const message = present.length
    ? `sets ${present.join(" and ")}; keep one`
    : `needs one of ${kinds.join(", ")}`
  context.addIssue({ code: "custom", message })
  return undefined
}
