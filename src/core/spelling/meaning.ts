import { StopgapError } from "../errors.ts"
import { type DateOptions, DateSurvey } from "./dates.ts"
import { spellExactly } from "./moment.ts"
import { type DecimalMark, readNumber } from "./numbers.ts"

export type MeaningKind = "number" | "time" | "boolean" | "text"

/** What a column of text holds. */
export interface Meaning {
  readonly kind: MeaningKind
  /** One spelling for each value: -0.4, true, 2026-08-03T09:00:00.12Z. Undefined for a text that does not fit. */
  canonical(text: string): string | undefined
}

export interface MeaningOptions extends DateOptions {
  /** The `decimal` option. */
  readonly decimal?: DecimalMark
}

/** What people and spreadsheets put in a cell that has no value. It says nothing about the column. */
const NO_VALUE = /^(|-+|–|—|\?|n\/?a|null|none|nil|nan|-?inf(inity)?|#[\w/]+[!?]?|\\N|0000-00-00.*)$/i
const TRUTH_WORDS = /^(?:(true|yes|wahr|vrai)|false|no|falsch|faux)$/i
const TRUTH_MARKS = /^(?:(1|t|y|on)|0|f|n|off)$/i

const TEXT: Meaning = { kind: "text", canonical: () => undefined }

function asBoolean(text: string, withMarks: boolean): string | undefined {
  const match = TRUTH_WORDS.exec(text.trim()) ?? (withMarks ? TRUTH_MARKS.exec(text.trim()) : null)
  return match ? String(match[1] !== undefined) : undefined
}

function booleans(withMarks: boolean): Meaning {
  return { kind: "boolean", canonical: (text) => asBoolean(text, withMarks) }
}

/** What the column shows comes first, because `diff` gives its options to both sides. */
function decimalMark(values: readonly string[], { column, decimal }: MeaningOptions): DecimalMark {
  let [pointOnly, commaOnly] = [0, 0]
  let twoFaced: string | undefined
  for (const text of values) {
    if (!/[.,]/.test(text)) continue
    const [withPoint, withComma] = [readNumber(text, "."), readNumber(text, ",")]
    if (withPoint && !withComma) pointOnly++
    else if (withComma && !withPoint) commaOnly++
    else if (withPoint && text.includes(",")) twoFaced ??= text
  }
  if (decimal && Boolean(pointOnly) === Boolean(commaOnly)) return decimal
  if (pointOnly || commaOnly || !twoFaced) return commaOnly > pointOnly ? "," : "."
  throw new StopgapError(
    `In column "${column}", the comma of "${twoFaced}" could mark decimals or thousands.`,
    `Set decimal (--decimal) to "," or ".".`,
  )
}

/** $5 is not €5, so a unit is dropped only against a column that cannot hold one. */
function numbers(mark: DecimalMark, keepsUnit: boolean): Meaning {
  return {
    kind: "number",
    canonical(text) {
      const number = readNumber(text, mark)
      return number?.unit && keepsUnit ? `${number.value} ${number.unit}` : number?.value
    },
  }
}

function times(survey: DateSurvey): Meaning {
  const read = survey.reader()
  return {
    kind: "time",
    canonical(text) {
      const moment = read(text)
      return moment && spellExactly(moment)
    },
  }
}

/**
 * Decides what a column holds from its texts. It is text unless all of them agree, because 1.10 beside 1.2.3 is a
 * version. `other` is the kind of the column that it is compared with, where that is known, and settles the matter.
 */
export function meaningOf(texts: Iterable<string>, options: MeaningOptions, other?: MeaningKind): Meaning {
  const values = [...texts].filter((text) => !NO_VALUE.test(text.trim()))
  const mark = (): DecimalMark => decimalMark(values, options)
  const survey = new DateSurvey(options)
  if (other === "boolean") return booleans(true)
  if (other === "number") return numbers(mark(), false)
  if (other === "time") {
    for (const text of values) survey.add(text)
    return times(survey)
  }
  if (values.length === 0) return TEXT
  if (values.every((text) => asBoolean(text, false))) return booleans(false)
  if (values.every((text) => readNumber(text, ".") ?? readNumber(text, ","))) return numbers(mark(), true)
  return values.every((text) => survey.add(text)) ? times(survey) : TEXT
}
