import { readFile } from "node:fs/promises"
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate"
import readWorkbook, { type CellValue } from "read-excel-file/node"
import { type ColumnType, isSameName } from "../../core/column.ts"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { suggestion } from "../../core/names.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { readNumber } from "../../core/spelling/numbers.ts"
import { SECOND } from "../../core/time.ts"
import type { Input } from "./input.ts"
import type { Reading } from "./reading.ts"
import { readRows } from "./table.ts"
import { type Cells, decimalShownBy, HEAD_ROWS, rowWithNames, usualWidth } from "./table-layout.ts"
import { refuseIfHuge } from "./xlsx-size.ts"

/** A number with the digits that the sheet shows. */
class SheetNumber {
  constructor(readonly digits: string) {}
}

type Value = CellValue<SheetNumber> | null

interface Sheet {
  readonly name: string
  readonly values: readonly (readonly Value[])[]
  readonly rows: readonly Cells[]
}

/** A sheet stores 3.1 as 3.1000000000000001, and shows 15 digits. */
const SHOWN_DIGITS = 15
const ERROR_CELL = /(<(?:\w+:)?c [^<>]*?\b)t="e"/g

function numberAsShown(stored: string): SheetNumber {
  const shown = /^-?\d+$/.test(stored) ? stored : Number(stored).toPrecision(SHOWN_DIGITS)
  return new SheetNumber(readNumber(shown, ".")?.value ?? stored)
}

/** A sheet's dates have no zone, and are fractions of a day that fall a little beside the second that was meant. */
function dateAsShown(date: Date): string {
  const second = Math.round(date.getTime() / SECOND) * SECOND
  const meant = Math.abs(date.getTime() - second) <= 1 ? new Date(second) : date
  return meant
    .toISOString()
    .replace(/(T00:00:00)?\.000Z$|Z$/, "")
    .replace(/^1899-12-3\dT/, "")
}

function cellText(value: Value): string {
  if (value instanceof SheetNumber) return value.digits
  return value instanceof Date ? dateAsShown(value) : String(value ?? "")
}

/** The reader gives nothing for a cell that shows #N/A, as if it were empty. As a formula's text, it comes through. */
function withErrorsAsText(workbook: Buffer): Buffer {
  const parts = unzipSync(workbook, { filter: ({ name }) => /\.(xml|rels)$/.test(name) })
  const mended = Object.entries(parts).flatMap(([name, bytes]) => {
    const xml = name.includes("worksheets/") ? strFromU8(bytes) : ""
    const asText = xml.replace(ERROR_CELL, '$1t="str"')
    return asText === xml ? [] : [[name, strToU8(asText)]]
  })
  return mended.length
    ? Buffer.from(zipSync({ ...parts, ...Object.fromEntries(mended) }, { level: 0 }))
    : workbook
}

async function sheetsIn({ path, label }: Input): Promise<Sheet[]> {
  try {
    const workbook = await readFile(path)
    refuseIfHuge(workbook, label)
    const sheets = await readWorkbook(withErrorsAsText(workbook), { trim: false, parseNumber: numberAsShown })
    return sheets.map(({ sheet, data }) => ({
      name: sheet,
      values: data,
      rows: data.map((row) => row.map(cellText)),
    }))
  } catch (error) {
    if (error instanceof StopgapError) throw error
    throw new StopgapError(
      `${label} is not a whole xlsx workbook: ${messageOf(error).replace(/\.$/, "")}.`,
      "Save it again, or set format (--format).",
    )
  }
}

function chooseSheet(sheets: readonly Sheet[], plan: DatasetPlan, label: string): Sheet | undefined {
  const wanted = plan.sheet
  if (wanted === undefined) {
    return (
      sheets.find(({ rows }) => rowWithNames(rows.slice(0, HEAD_ROWS), plan) >= 0) ??
      sheets.find(({ rows }) => usualWidth(rows.slice(0, HEAD_ROWS)) > 1) ??
      sheets.find(({ rows }) => rows.length > 0)
    )
  }
  const sheet = sheets.find(({ name }) => isSameName(name, wanted)) ?? sheets[Number(wanted) - 1]
  if (sheet) return sheet
  throw new StopgapError(
    `${label} has no sheet "${wanted}".`,
    suggestion(
      wanted,
      sheets.map(({ name }) => name),
    ),
  )
}

export async function readXlsx(input: Input, reading: Reading): Promise<void> {
  const { values = [], rows = [] } = chooseSheet(await sheetsIn(input), reading.plan, input.label) ?? {}
  // A cell that is a number has a point, whatever the numbers that were typed as text have.
  const typeBelow = (top: number, column: number): ColumnType =>
    values.slice(top).every((row) => row[column] == null || row[column] instanceof SheetNumber)
      ? "number"
      : "untyped"
  reading.decimal ??= decimalShownBy(
    values.slice(0, HEAD_ROWS).map((row) => row.filter((value) => typeof value === "string")),
  )
  await readRows(rows, input.label, reading, typeBelow)
}
