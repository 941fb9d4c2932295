import { StopgapError } from "./errors.ts"
import { suggestion } from "./names.ts"
import type { Redact } from "./redaction.ts"

/**
 * What a column's values mean, whatever its source calls the type.
 * - `untyped`: text from a source with no types, such as CSV. It may turn out to hold numbers, times or booleans.
 * - `time`: a day, or a time with or without a zone.
 * - `list`: a JSON array, or a single value that stands for a list of one.
 */
export type ColumnType = "text" | "untyped" | "number" | "boolean" | "time" | "list" | "json" | "bytes"

export interface NamedColumn {
  readonly name: string
  readonly type: ColumnType
  /** It changes without the data changing, as a note's `modified` does. It is compared only when asked for by name. */
  readonly isIncidental?: boolean
}

/** Values leave every engine as text, so that no digit is lost on the way. */
export type Cell = string | null
export type Row = readonly Cell[]

export function isNested(type: ColumnType): boolean {
  return type === "json" || type === "list"
}

const folded = (name: string): string => name.trim().normalize().toLowerCase()

/** The column of exactly that name, or else the one that differs only in letter case or padding. */
export function findColumn<Column extends Pick<NamedColumn, "name">>(
  columns: readonly Column[],
  name: string,
): Column | undefined {
  return (
    columns.find((column) => column.name === name) ??
    columns.find((column) => folded(column.name) === folded(name))
  )
}

export function isSameName(a: string, b: string): boolean {
  return folded(a) === folded(b)
}

export function needColumn<Column extends NamedColumn>(
  columns: readonly Column[],
  name: string,
  dataset: string,
): Column {
  const column = findColumn(columns, name)
  if (column) return column
  const names = columns.map((known) => known.name)
  throw new StopgapError(`${dataset} has no column "${name}".`, suggestion(name, names))
}

export function redactedRow(row: Row, redact: Redact): Row {
  return row.map((cell) => cell && redact(cell))
}
