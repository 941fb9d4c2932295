import * as z from "zod"
import { readingFields } from "./reading.ts"
import {
  camelKeys,
  command,
  flag,
  inheritedFields,
  kindOf,
  list,
  name,
  positiveDuration,
  text,
  volumeFields,
  was,
  wholeNumber,
} from "./values.ts"

const KINDS = ["file", "folder", "notes", "sqlite", "postgres", "mysql", "url", "command"] as const

export const dataset = z
  .strictObject({
    ...inheritedFields,
    ...readingFields,
    was,
    file: text.optional(),
    folder: text.optional(),
    notes: text.optional(),
    sqlite: text.optional(),
    postgres: text.optional(),
    mysql: text.optional(),
    url: text.optional(),
    command: command.optional(),
    table: text.optional(),
    query: text.optional(),
    key: list(text).default([]),
    date: text.optional(),
    date_format: text.optional(),
    max_age: positiveDuration.optional(),
    changes_within: positiveDuration.optional(),
    rows: z
      .strictObject({ ...volumeFields, min_added: wholeNumber(0).optional() })
      .transform(camelKeys)
      .prefault({}),
    mirrors: name.optional(),
    references: z.record(z.string(), text).default({}),
    external: flag.default(false),
    after_sync: flag.default(false),
    public: flag.default(false),
    check_every: positiveDuration.optional(),
    timeout: positiveDuration.optional(),
    via: command.optional(),
    host: text.optional(),
  })
  .transform((entry, context) => {
    const kind = kindOf(entry, KINDS, context)
    const location = kind && entry[kind]
    if (!kind || !location) return z.NEVER
    const { [kind]: _, ...options } = entry
    return { ...camelKeys(options as typeof entry), kind, location }
  })
