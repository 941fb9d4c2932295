import { isSameName } from "../../core/column.ts"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { findDate } from "../../core/spelling/dates.ts"
import { type DecimalMark, readNumber } from "../../core/spelling/numbers.ts"
import { shortened } from "../../core/words.ts"

/** One row of a CSV file or a sheet, before it is known what part it plays. */
export type Cells = readonly string[]

export type LayoutOptions = Pick<DatasetPlan, "header" | "footer" | "key" | "date">

export interface Layout {
  /** Trimmed; empty for a column that has none. */
  readonly names: Cells
  /** How many rows lie above the data: titles, the header and a row of units. */
  readonly top: number
  /** Whoever wrote it leaves out the empty cells at the end of a row. */
  readonly hasShortRows: boolean
  readonly mayHaveFooter: boolean
}

/** How far down a header is looked for. */
export const HEAD_ROWS = 200
const TITLE_ROWS = 10

const YEAR = /^(1[89]|20)\d\d$/
const TOTAL = /^((grand |sub ?)?totals?|sum|summe|gesamt(summe)?|totale?|totaal|合計|合计)( ?\(.*\))?:?$/i
const REMARK =
  /^(#\s|\(?\d+ (rows?|records?)\b|(report )?(generated|exported|printed|created)(:| (by|on|at|from|with|\d))|end of |source:|totals?(:|$| rows| records)|page \d)/i

const isFilled = (cell: string | undefined): boolean => cell !== undefined && cell.trim() !== ""
const isNumber = (cell: string): boolean => (readNumber(cell, ".") ?? readNumber(cell, ",")) !== undefined
const filledCount = (row: Cells): number => row.filter(isFilled).length

export function isBlank(row: Cells): boolean {
  return !row.some(isFilled)
}

function kindOf(cell = ""): "number" | "date" | "words" {
  if (isNumber(cell)) return "number"
  return /\d/.test(cell) && findDate(cell) === cell.trim() ? "date" : "words"
}

/** Years head columns as often as they fill them. */
const isValue = (cell: string): boolean => kindOf(cell) !== "words" && !YEAR.test(cell.trim())

export function commonest(numbers: readonly number[]): number {
  const counts = new Map<number, number>()
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1)
  return [...counts].sort(([a, timesA], [b, timesB]) => timesB - timesA || b - a)[0]?.[0] ?? 0
}

/** How many cells the table's rows usually fill or, if more, a row of words that is as long as they are. */
export function usualWidth(rows: readonly Cells[]): number {
  const several = rows.filter((row) => filledCount(row) > 1)
  const length = commonest(several.map((row) => row.length))
  const wordy = several.slice(0, TITLE_ROWS).filter((row) => row.length === length && !row.some(isValue))
  return Math.max(1, commonest(several.map(filledCount)), ...wordy.map(filledCount))
}

/** The first row that holds every column that the dataset names, or -1. */
export function rowWithNames(rows: readonly Cells[], { key, date }: LayoutOptions): number {
  const names = date === undefined ? key : [...key, date]
  if (names.length === 0) return -1
  return rows.findIndex((row) => names.every((name) => row.some((cell) => isSameName(cell, name))))
}

/** Titles and notes are narrower than the table, or stand apart from it; group names have gaps that the header fills. */
function likelyHeader(rows: readonly Cells[]): number {
  const width = usualWidth(rows)
  const isComment = (row: Cells): boolean =>
    /^(#|```)/.test(row[0] ?? "") && filledCount(row) < Math.max(2, width)
  const isIndexed = (row: Cells): boolean =>
    width === 2 && row.length === 2 && row[0] === "" && isFilled(row[1])
  const wide = rows.findIndex((row) => !isComment(row) && (filledCount(row) * 2 > width || isIndexed(row)))
  const [gap = [], below = [], first = []] = rows.slice(wide + 1)
  const isLoneTitle =
    width === 1 && isBlank(gap) && !isBlank(below) && !below.some(isValue) && first.some(isValue)
  if (isLoneTitle) return wide + 2
  const full = rows.findIndex(
    (row, index) => index >= wide && filledCount(row) >= width && !row.some(isValue),
  )
  if (full <= wide) return wide
  const between = rows.slice(wide, full)
  const standsApart = isBlank(between.at(-1) ?? [])
  const headsValues = rows[full + 1]?.some(isValue) && between.every((row) => filledCount(row) < width)
  const followsNotes = between.every((row) => filledCount(row) < width) || between[0]?.some(isValue)
  return headsValues || (standsApart && followsNotes) ? full : wide
}

function looksLikeData(row: Cells, next: Cells | undefined): boolean {
  const isLikeNext = (cell: string, index: number): boolean =>
    !isFilled(cell) || !isFilled(next?.[index]) || kindOf(cell) === kindOf(next?.[index])
  return row.some(isValue) && row.every(isLikeNext)
}

function headerIndex(rows: readonly Cells[], options: LayoutOptions, label: string): number {
  const named = rowWithNames(rows, options)
  if (named >= 0 && filledCount(rows[named] ?? []) * 2 > usualWidth(rows)) return named
  const index = likelyHeader(rows)
  const [row = [], ...below] = rows.slice(index)
  const next = below.find((cells) => !isBlank(cells))
  if (!looksLikeData(row, next)) return index
  throw new StopgapError(
    `${label} seems to have no header: row ${index + 1} is "${shortened(row.join(", "), 80)}".`,
    `Name its columns with header: [a, b, …] (--header), or set header: ${index + 1} if that row does name them.`,
  )
}

/** "kg" and "EUR" above columns of numbers, and nothing above the others. */
function isUnitsRow(row: Cells = [], next: Cells = []): boolean {
  const isUnit = (cell: string, index: number): boolean =>
    !/\d|^(n\/?a|null)$/i.test(cell) && isNumber(next[index] ?? "")
  const isUnitOrBlank = (cell: string, index: number): boolean => !isFilled(cell) || isUnit(cell, index)
  return !isBlank(row) && /^\s*(-|[[(].*[\])])?\s*$/.test(row[0] ?? "") && row.every(isUnitOrBlank)
}

/** Finds the table in the first rows of a file. */
export function findLayout(rows: readonly Cells[], options: LayoutOptions, label: string): Layout {
  const { header } = options
  if (typeof header === "object") return layoutOf(header, 0, rows, options)
  const index = header ? header - 1 : rows.every(isBlank) ? -1 : headerIndex(rows, options, label)
  const names = rows[index]?.map((name) => name.trim())
  if (!names || isBlank(names)) {
    throw new StopgapError(
      header
        ? `${label} has no column names in row ${header}.`
        : `${label} has nothing in it, not even a header.`,
      header ? "Correct header (--header)." : "Check what writes it.",
    )
  }
  return layoutOf(names, index + (isUnitsRow(rows[index + 1], rows[index + 2]) ? 2 : 1), rows, options)
}

function layoutOf(names: Cells, top: number, rows: readonly Cells[], { footer }: LayoutOptions): Layout {
  const records = rows.slice(top, -1).filter((row) => row.length > 1)
  const short = records.filter((row) => row.length <= names.findLastIndex(isFilled))
  return {
    names,
    top,
    hasShortRows: short.length >= Math.max(2, records.length / 5),
    mayHaveFooter: footer !== "keep",
  }
}

/** Whether a row at the end of a table is a total or a remark. After an empty row, less proof is needed. */
export function isFooter(row: Cells, { names, mayHaveFooter }: Layout, standsApart: boolean): boolean {
  if (!mayHaveFooter) return false
  if (row.length === 1 && /^(```|\(\d+ rows?\))$/.test(row[0] ?? "")) return true
  const first = row.find(isFilled)?.trim() ?? ""
  if (!(standsApart || TOTAL.test(first) || REMARK.test(first)) || filledCount(names) < 2) return false
  const others = row.filter(isFilled).slice(1)
  if (others.length > 0) return TOTAL.test(first) && others.every(isNumber)
  return REMARK.test(first) || (standsApart && /\p{L}[:.,]? \S/u.test(first))
}

/** Shorter than this, what reads as a date may be the start of one: 2026-08, 03/08/20. */
const WHOLE_DAY = "2026-08-03".length

/** Whether the last field stops short of the date above it, as 2026-08-0 does. Of other values, that cannot be told. */
export function endsInPartOfDate(row: Cells, above: Cells = []): boolean {
  const [part = "", whole = ""] = [row.at(-1), above[row.length - 1]]
  const outline = (text: string): string => text.replace(/\d/g, "0").replace(/\p{L}/gu, "a")
  const isStart = /^\d/.test(part) && part.length < whole.length && outline(whole).startsWith(outline(part))
  return isStart && kindOf(whole) === "date" && (part.length < WHOLE_DAY || kindOf(part) !== "date")
}

/** The decimal mark, where the table's numbers show one and only one. */
export function decimalShownBy(rows: readonly Cells[]): DecimalMark | undefined {
  const marked = rows.flat().filter((cell) => /\d[.,]\d/.test(cell))
  const shows = (mark: DecimalMark, other: DecimalMark): boolean =>
    marked.some((cell) => cell.includes(mark) && readNumber(cell, mark) && !readNumber(cell, other))
  const [point, comma] = [shows(".", ","), shows(",", ".")]
  return point === comma ? undefined : point ? "." : ","
}
