import * as z from "zod"
import { choice, list, pattern, text, wholeNumber } from "./values.ts"

export const readingFields = {
  format: choice(["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "plain"]).optional(),
  header: z.union([z.array(text).readonly(), wholeNumber(1)]).optional(),
  sheet: text.optional(),
  rows_at: text.optional(),
  encoding: text.optional(),
  pattern: pattern.optional(),
  exclude: list(text).optional(),
  headers: z.record(z.string(), text).optional(),
}
