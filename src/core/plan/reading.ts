import type { Template } from "./common.ts"

export type Format = "csv" | "tsv" | "json" | "jsonl" | "parquet" | "xlsx" | "lines" | "plain"

/** How to read a file, a folder, a reply or a command's output where that is ambiguous. */
export interface ReadingOptions {
  readonly format?: Format
  /** Column names for a file that has none, or the line that holds them. */
  readonly header?: readonly string[] | number
  readonly footer?: "skip" | "keep"
  readonly delimiter?: string
  readonly decimal?: "." | ","
  readonly sheet?: string
  /** The dotted path to the list of rows inside a JSON document. */
  readonly rowsAt?: string
  readonly encoding?: string
  readonly pattern?: string
  readonly exclude?: readonly string[]
  /** With `first`, the further pages of a reply are not wanted. */
  readonly pages?: "all" | "first"
  readonly headers?: Readonly<Record<string, Template>>
}
