import * as z from "zod"
import type { Condition } from "../../core/plan/dataset.ts"
import { parseDateFormat } from "../../core/spelling/date-format.ts"
import { readingFields } from "./reading.ts"
import {
  camelKeys,
  choice,
  command,
  flag,
  inheritedFields,
  kindOf,
  list,
  name,
  number,
  parsedText,
  positiveDuration,
  text,
  volumeFields,
  was,
  wholeNumber,
} from "./values.ts"

const KINDS = ["file", "folder", "notes", "sqlite", "postgres", "mysql", "url", "command"] as const
const DATABASES: readonly string[] = ["sqlite", "postgres", "mysql"]

const wanted = list(
  z
    .union([z.string(), z.number(), z.boolean(), z.null()])
    .transform((value) => (typeof value === "number" ? String(value) : value === "" ? null : value)),
)

const condition = z.union([
  z
    .strictObject({
      is: wanted.optional().describe("One of these values."),
      not: wanted.optional().describe("None of these values. Rows with no value pass."),
      starts_with: text.optional().describe("Text that the value begins with."),
      contains: text.optional().describe("Text within the value, in any letter case."),
    })
    .transform((parts): Condition => camelKeys(parts)),
  wanted.transform((is): Condition => ({ is })),
])

const sourceFields = {
  file: text
    .optional()
    .describe("A path or glob: CSV, TSV, JSON, JSON Lines, Parquet, xlsx, a log or any file."),
  folder: text.optional().describe("A folder, whose files are the rows."),
  notes: text.optional().describe("A folder of Markdown notes, with their properties as columns."),
  sqlite: text.optional().describe("The path of a SQLite database."),
  postgres: text.optional().describe("A postgres:// URL."),
  mysql: text.optional().describe("A mysql:// URL, for MySQL or MariaDB."),
  url: text.optional().describe("A URL that answers with JSON or CSV."),
  command: command.optional().describe("A command that prints the rows."),
  table: text.optional().describe("The database's table or view."),
  query: text.optional().describe("A SELECT, in place of table."),
  where: z
    .record(z.string(), condition)
    .default({})
    .describe("Only the rows whose columns hold these values."),
  key: list(text).default([]).describe("The column, or columns, that tell one row from another."),
}

const dateFields = {
  date: text.optional().describe("The column that says how old each row is."),
  date_format: parsedText((written) => parseDateFormat(written) && written, "a date format")
    .optional()
    .describe("How dates are written, where that is ambiguous."),
  epoch_unit: choice(["s", "ms", "us", "ns"])
    .optional()
    .describe("The unit of dates that are counted from 1970. Default: told by their size."),
}

const comparisonFields = {
  compare: choice(["count", "keys", "values"])
    .default("values")
    .describe("How closely a mirror is compared."),
  ignore: list(text).default([]).describe("Columns that are left out of the comparison."),
  columns: z
    .record(z.string(), text)
    .default({})
    .describe("Columns with another name in the source, as here: there."),
  tolerance: number
    .refine((value) => value >= 0, "must not be negative")
    .optional()
    .describe("Numbers that are at most this far apart are equal."),
  time_precision: choice(["s", "ms", "us"])
    .optional()
    .describe("Times that are less than one of these apart are equal."),
}

const ruleFields = {
  max_age: positiveDuration.optional().describe("It is stale when its newest data is older than this."),
  changes_within: positiveDuration
    .optional()
    .describe("It is stuck when its contents stay the same this long."),
  rows: z
    .strictObject({
      ...volumeFields,
      min_added: wholeNumber(0).optional().describe("New rows that each run of its producer must add."),
    })
    .transform(camelKeys)
    .prefault({})
    .describe("Limits on the number of rows."),
  mirrors: name.optional().describe("The dataset whose rows this one must have."),
  references: z
    .record(z.string(), text)
    .default({})
    .describe("Columns whose every value must exist elsewhere, as column: dataset.column."),
  external: flag.default(false).describe("It is made outside, and needs no producer."),
  after_sync: flag.default(false).describe("Audit it after its producer's sync, not before."),
  public: flag.default(false).describe("Serve its age without the access token."),
  check_every: positiveDuration
    .optional()
    .describe("How often a sweep looks at it. Default: 5m; 1h for url, command and via."),
  timeout: positiveDuration.optional().describe("How long a look may take. Default: 60s."),
  via: command.optional().describe("Read it with the stopgap that this command reaches, such as ssh nas."),
  host: text.optional().describe("The only machine that can read it."),
}

function misplacedTable(
  kind: string,
  { table, query }: { table?: string; query?: string },
): string | undefined {
  if (table && query) return "sets table and query; keep one"
  if (DATABASES.includes(kind)) return table || query ? undefined : "needs a table or a query"
  return table || query ? `sets ${table ? "table" : "query"}, which only a database has` : undefined
}

export const dataset = z
  .strictObject({
    ...inheritedFields,
    ...readingFields,
    ...sourceFields,
    ...dateFields,
    ...comparisonFields,
    ...ruleFields,
    was,
  })
  .transform((entry, context) => {
    const kind = kindOf(entry, KINDS, context)
    const location = kind && entry[kind]
    if (!kind || !location) return z.NEVER
    const message = misplacedTable(kind, entry)
    if (message) context.addIssue({ code: "custom", message })
    const { [kind]: _, ...options } = entry
    return { ...camelKeys(options as typeof entry), kind, location }
  })
