import { StopgapError } from "../errors.ts"

/** One position of a cron line or an OnCalendar event. */
export interface Field {
  readonly name: string
  readonly least: number
  readonly most: number
  /** Words for the values from `least` up. Their first three letters will do. */
  readonly words?: readonly string[]
}

const DAY_NAMES = "sunday monday tuesday wednesday thursday friday saturday".split(" ")
const MONTH_NAMES =
  "january february march april may june july august september october november december".split(" ")

export const FIELDS = {
  second: { name: "second", least: 0, most: 59 },
  minute: { name: "minute", least: 0, most: 59 },
  hour: { name: "hour", least: 0, most: 23 },
  day: { name: "day of the month", least: 1, most: 31 },
  month: { name: "month", least: 1, most: 12, words: MONTH_NAMES },
  /** Sunday is both 0 and 7. */
  weekday: { name: "day of the week", least: 0, most: 7, words: DAY_NAMES },
  /** systemd's own bounds. They also end the search for a date that never comes. */
  year: { name: "year", least: 1970, most: 2199 },
} as const satisfies Record<string, Field>

/** `first`, `first/step`, `first-last` or `first-last/step`. */
export interface Span {
  readonly first: number
  readonly last?: number
  readonly step?: number
}

/** Reads a list of spans, in which `through` joins the two ends of a range and `*` is the whole field. */
export function parseSpans(text: string, field: Field, through: string | RegExp): Span[] {
  return text.split(",").map((item) => {
    const [ends = "", stepText, ...moreSteps] = item.split("/")
    const [firstText = "", lastText, ...moreEnds] = ends.split(through)
    if (moreSteps.length + moreEnds.length > 0)
      throw new StopgapError(`cannot read the ${field.name} "${item}"`)
    const step = stepText === undefined ? undefined : parseStep(stepText, field)
    if (ends === "*") return { first: field.least, last: field.most, step }
    const first = parseValue(firstText, field)
    if (lastText === undefined) return { first, step }
    const written = parseValue(lastText, field)
    const last = field === FIELDS.weekday && written === 0 && first > 0 ? 7 : written
    if (last < first)
      throw new StopgapError(`the ${field.name} range "${ends}" runs backwards; split it in two`)
    return { first, last, step }
  })
}

/** Every value that a field's text names. A step with no end, as in `5/10`, runs to the end of the field. */
export function parseField(text: string, field: Field, through: string | RegExp): Set<number> {
  return new Set(
    parseSpans(text, field, through).flatMap(({ first, last, step }) =>
      range(first, last ?? (step ? field.most : first), step),
    ),
  )
}

export function range(first: number, last: number, step: number = 1): number[] {
  return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step)
}

export function hasWeekday(weekdays: ReadonlySet<number>, date: Date): boolean {
  return weekdays.has(date.getUTCDay()) || weekdays.has(date.getUTCDay() + 7)
}

function parseValue(text: string, { name, least, most, words = [] }: Field): number {
  const word = words.findIndex((full) => text.length >= 3 && full.startsWith(text.toLowerCase()))
  if (word >= 0) return least + word
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text)
  throw new StopgapError(`the ${name} runs from ${least} to ${most}, and cannot be "${text}"`)
}

function parseStep(text: string, field: Field): number {
  if (/^\d{1,9}$/.test(text) && Number(text) > 0) return Number(text)
  throw new StopgapError(`the ${field.name} needs a step from 1 up, not "${text}"`)
}
