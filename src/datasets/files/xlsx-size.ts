import { strFromU8, unzipSync } from "fflate"
import { StopgapError } from "../../core/errors.ts"
import { figure } from "../../core/words.ts"

const MIB = 2 ** 20
const MOST_UNPACKED_BYTES = 256 * MIB
const MOST_CELLS = 20_000_000
const FILLED_CELL = /<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d+)"[^<>]*>\s*<(?:\w+:)?(?:v|is|f)\b/g

function columnNumber(letters: string): number {
  return [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0)
}

/** The last column and row that hold anything. */
function cornerOf(sheet: string): { column: string; row: number } {
  let [column, row] = ["", 0]
  for (const [, letters = "", digits] of sheet.matchAll(FILLED_CELL)) {
    if (letters.length > column.length || (letters.length === column.length && letters > column))
      column = letters
    row = Math.max(row, Number(digits))
  }
  return { column, row }
}

/** The reader holds each sheet as a full grid, so one stray cell far out would use up all memory. */
export function refuseIfHuge(workbook: Uint8Array, label: string): void {
  let [bytes, cells] = [0, 0]
  const sheets = unzipSync(workbook, {
    filter({ name, originalSize }) {
      if (name.endsWith(".xml")) bytes += originalSize
      if (bytes <= MOST_UNPACKED_BYTES) return /worksheets\/[^/]+\.xml$/.test(name)
      throw new StopgapError(`${label} unpacks to over ${MOST_UNPACKED_BYTES / MIB} MiB.`, "Save it as CSV.")
    },
  })
  for (const sheet of Object.values(sheets)) {
    const { column, row } = cornerOf(strFromU8(sheet))
    cells += columnNumber(column) * row
    if (cells > MOST_CELLS) {
      throw new StopgapError(
        `${label} spans over ${figure(MOST_CELLS)} cells: a sheet reaches to ${column}${row}.`,
        "Clear any stray cells out there, or save it as CSV.",
      )
    }
  }
}
