import { shortened } from "../../core/words.ts"
import { paint, printable, type Tone } from "./terminal.ts"

export type Cell = string | { readonly text: string; readonly tone?: Tone; readonly right?: boolean }

export interface TableOptions {
  readonly head?: readonly Cell[]
  readonly indent?: string
  /** Longer cells are cut, except in the last column. */
  readonly widestCell?: number
}

/** Aligned lines, two spaces between columns. Cells are made printable here. */
export function table(
  rows: readonly (readonly Cell[])[],
  { head, indent = "", widestCell = 60 }: TableOptions = {},
): string[] {
  const full = (cell: Cell): Exclude<Cell, string> => (typeof cell === "string" ? { text: cell } : cell)
  const headRow = head ? [head.map((cell): Cell => ({ ...full(cell), tone: "quiet" }))] : []
  const cells = [...headRow, ...rows].map((row) =>
    row.map(full).map((cell, column) => {
      const text = printable(cell.text)
      return { ...cell, text: column < row.length - 1 ? shortened(text, widestCell) : text }
    }),
  )
  const widths: number[] = []
  for (const row of cells) {
    for (const [column, { text }] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, text.length)
  }
  return cells.map((row) => {
    const padded = row.map(({ text, tone, right }, column) => {
      const padding = " ".repeat((widths[column] ?? 0) - text.length)
      return right ? padding + paint(tone, text) : paint(tone, text) + padding
    })
    return (indent + padded.join("  ")).trimEnd()
  })
}
