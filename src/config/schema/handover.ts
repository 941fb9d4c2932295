import * as z from "zod"
import { camelKeys, list, name, pattern, text } from "./values.ts"

const USUALLY_CLOSED = [
  "closed",
  "done",
  "resolved",
  "completed",
  "fixed",
  "canceled",
  "cancelled",
  "duplicate",
]

/** The pattern runs in DuckDB, whose regular expressions take linear time. */
const BEYOND_RE2 = /(?<!\\)(\(\?<?[=!]|\\[1-9k])/

const systemFields = {
  dataset: name.describe("The dataset that holds its records."),
  id: text.describe("The column with a record's id."),
  state: text
    .optional()
    .describe("The column with its state. Default: it is closed if it has a closing date."),
  closed_on: z
    .union([text, z.array(text).min(1)], "must be a column, or a list of columns")
    .optional()
    .describe("The column with the date on which it was closed. Of several, the first with a value counts."),
  closed_by: text.optional().describe("The column with the person who closed it."),
}

const from = z
  .strictObject({
    ...systemFields,
    title: text.optional().describe("The column that says what it was about, for lookup."),
  })
  .refine(
    (side) => !side.closed_by || side.state || side.closed_on,
    "needs state or closed_on, to tell which ids are closed",
  )
  .transform(camelKeys)

const to = z
  .strictObject({
    ...systemFields,
    old_id: list(text).default([]).describe("The column, or columns, that name the old id. Default: id."),
    pattern: pattern
      .refine((written) => !BEYOND_RE2.test(written), "must not look ahead, look behind or refer back")
      .optional()
      .describe("A regular expression whose first group is an old id within old_id."),
  })
  .transform(camelKeys)

const map = z
  .strictObject({
    dataset: name.describe("A dataset with a row for each old id."),
    old_id: text.describe("Its column with the old id."),
    new_id: text.describe("Its column with the new id."),
  })
  .transform(camelKeys)

/** It may be left empty, as in the draft that `retire` prints. */
const remark = z
  .union([z.string(), z.number()], "must be text")
  .nullish()
  .transform((written) => String(written ?? "").trim())

const file = z.strictObject({
  was: remark.describe("What the file was for."),
  now: remark.describe("What replaced it."),
})

const state = z.union([text, z.boolean()]).transform((written) => String(written).trim().toLowerCase())

export const handover = z
  .strictObject({
    from: from.describe("The old system."),
    to: to.describe("The new system."),
    map: map.optional().describe("A separate table of old and new ids, in place of to.old_id."),
    closed: list(state).default(USUALLY_CLOSED).describe("The states that mean closed, on either side."),
    people: z.record(z.string(), text).default({}).describe("People who have another name now, as old: new."),
    files: z
      .record(
        z.string(),
        file.nullable().transform((entry) => entry ?? file.parse({})),
      )
      .nullish()
      .transform((entries) => entries ?? {})
      .describe("Each file or folder of the old system, by its path from the config."),
  })
  .refine(({ closed }) => closed.length > 0, "needs at least one state in closed")
  .refine(
    ({ map, to }) => !map || (!to.pattern && !to.oldId?.length),
    "sets map and to.old_id or to.pattern; keep one",
  )
