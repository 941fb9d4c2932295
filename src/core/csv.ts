import type { Cell, Row } from "./column.ts"
import type { DatasetPlan } from "./plan/dataset.ts"

/** A spreadsheet runs a cell that starts like this, unless it is a plain number. (OWASP, CSV Injection) */
export const FORMULA_START: string = String.raw`[-=+@\t\r]`
export const PLAIN_NUMBER: string = String.raw`[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?`

/** A formula behind apostrophes gets one more, so that taking one away gives any value back. */
const NEEDS_GUARD = new RegExp(`^'*(?!${PLAIN_NUMBER}$)${FORMULA_START}`)

function field(cell: Cell): string {
  if (cell === null) return ""
  const text = NEEDS_GUARD.test(cell) ? `'${cell}` : cell
  return /^$|^ | $|[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

/** One line of CSV, in which every cell stays text when a spreadsheet opens it. */
export function csvLine(row: Row, delimiter = ","): string {
  return `${row.map(field).join(delimiter)}\n`
}

/** A CSV's cell without the apostrophe that keeps a spreadsheet from running it. */
export function unguarded(cell: string): string {
  return cell.startsWith("'") && NEEDS_GUARD.test(cell) ? cell.slice(1) : cell
}

/** What is made outside, and is no copy of anything, was not written by Stopgap. Its apostrophes are its own. */
export function mayBeGuarded({ external, mirrors }: Pick<DatasetPlan, "external" | "mirrors">): boolean {
  return !external || mirrors !== undefined
}
