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

/** Every value that a field's text names, ascending. A step with no end, as in `5/10`, runs to the field's end. */
export function parseField(text: string, field: Field, through: string | RegExp): number[] {
  const values = new Set<number>()
  for (const { first, last, step } of parseSpans(text, field, through)) {
    for (const value of range(first, last ?? (step ? field.most : first), step)) values.add(value)
  }
  return [...values].sort((a, b) => a - b)
}

export function range(first: number, last: number, step: number = 1): number[] {
  const values: number[] = []
  for (let value = first; (last - value) * step >= 0; value += step) values.push(value)
  return values
}

export function hasWeekday(weekdays: readonly number[], date: Date): boolean {
  return weekdays.includes(date.getUTCDay()) || weekdays.includes(date.getUTCDay() + 7)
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
