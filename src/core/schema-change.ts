import { findColumn } from "./column.ts"
import type { SchemaColumn } from "./observation.ts"
import { listed } from "./words.ts"

function names(columns: readonly SchemaColumn[]): string {
  const all = columns.map(({ name }) => name)
  return `${all.length > 1 ? "columns" : "column"} ${listed(all, 8)}`
}

/**
 * Lower-case clauses, none when nothing changed. The order of columns and their letter case play no part.
 * Where records each have their own fields, a new one is ordinary.
 */
export function schemaChanges(
  accepted: readonly SchemaColumn[],
  now: readonly SchemaColumn[],
  isSchemaless = false,
): string[] {
  const gone = accepted.filter(({ name }) => !findColumn(now, name))
  const added = isSchemaless ? [] : now.filter(({ name }) => !findColumn(accepted, name))
  const retyped = accepted.flatMap(({ name, type }) => {
    const newType = findColumn(now, name)?.type
    return type && newType && type !== newType ? [`${name} went from ${type} to ${newType}`] : []
  })
  return [
    ...(gone.length ? [`${names(gone)} ${gone.length > 1 ? "are" : "is"} gone`] : []),
    ...(added.length ? [`${names(added)} ${added.length > 1 ? "are" : "is"} new`] : []),
    ...retyped,
  ]
}
