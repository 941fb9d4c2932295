import type { Row } from "./column.ts"

/** A spreadsheet runs a cell that starts like this, unless it is a plain number. (OWASP, CSV Injection) */
const FORMULA = /^(?![-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$)[=+\-@\t\r]/i

function field(cell: string | null): string {
  if (cell === null) return ""
  const text = FORMULA.test(cell) ? `'${cell}` : cell
  return /^$|[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

/** One line of CSV, in which every cell stays text when a spreadsheet opens it. */
export function csvLine(row: Row): string {
  return `${row.map(field).join(",")}\n`
}
