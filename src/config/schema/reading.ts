import * as z from "zod"
import { own } from "../../core/names.ts"
import { choice, list, parsedText, pattern, text, wholeNumber } from "./values.ts"

const MARKS = {
  tab: "\t",
  "\\t": "\t",
  comma: ",",
  semicolon: ";",
  pipe: "|",
  space: " ",
  point: ".",
  dot: ".",
}

const markOf = (written: string): string => own(MARKS, written.toLowerCase()) ?? written

export const readingFields = {
  format: choice(["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "plain"])
    .optional()
    .describe("csv, tsv, json, jsonl, parquet, xlsx, lines or plain. Default: by the file's extension."),
  header: z
    .union([z.array(text).readonly(), wholeNumber(1)])
    .optional()
    .describe("The column names of a table that has none, or the number of the row that holds them."),
  footer: choice(["skip", "keep"])
    .optional()
    .describe("Whether a total or a remark below a table is a record. Default: skip."),
  delimiter: parsedText(
    (written) => (/["\r\n]/.test(written) ? undefined : markOf(written)),
    'a separator, such as ";" or tab',
  )
    .optional()
    .describe("What separates a CSV's fields. Default: a comma, semicolon, tab or bar, whichever fits."),
  decimal: parsedText(
    (written) => ([".", ","] as const).find((mark) => mark === markOf(written)),
    '"." or ","',
  )
    .optional()
    .describe('The decimal mark, "." or ",", of a column of numbers that does not show it.'),
  sheet: text.optional().describe("A workbook's sheet, by name or number. Default: the first with a table."),
  rows_at: text
    .optional()
    .describe("The dotted path to the rows inside a JSON document. Default: its one list of records."),
  encoding: text
    .optional()
    .describe("The text's encoding, such as windows-1252 or utf-16le. Default: UTF-8."),
  pattern: pattern
    .optional()
    .describe("A regular expression that picks lines of a log. Its named groups become columns."),
  exclude: list(text).optional().describe("Files and folders to leave out, as names or globs."),
  pages: choice(["all", "first"]).optional().describe("Which pages of a url to read. Default: all."),
  headers: z.record(z.string(), text).optional().describe("HTTP headers to send to a url."),
}
