import type { Condition, Wanted } from "../core/plan/dataset.ts"
import type { Column, Dialect } from "./port.ts"

const NUMBER = /^-?\d+(\.\d+)?$/
const TRUTH_SPELLINGS = { true: ["true", "t", "yes", "y", "1"], false: ["false", "f", "no", "n", "0"] }

export function isBlank(dialect: Dialect, column: Column): string {
  const canBeEmpty = column.type !== "boolean" && column.type !== "time" && column.type !== "number"
  // SQLite keeps an empty text in a column of any type.
  return canBeEmpty || dialect.name === "sqlite"
    ? `coalesce(${dialect.text(column)}, '') = ''`
    : `${column.sql} IS NULL`
}

export function anyOf(tests: readonly string[]): string {
  return `(${tests.join(" OR ") || "1 = 0"})`
}

/** Never NULL, so that its opposite holds for rows with no value. */
function isAmong(dialect: Dialect, column: Column, wanted: readonly Wanted[]): string {
  const text = dialect.text(column)
  const tests = wanted.map((value) => {
    if (value === null) return isBlank(dialect, column)
    if (typeof value === "boolean" || column.type === "boolean") {
      const word = String(value).toLowerCase()
      const spellings = Object.values(TRUTH_SPELLINGS).find((words) => words.includes(word)) ?? [word]
      return `${dialect.lower(text)} IN (${spellings.map(dialect.literal)})`
    }
    if (column.type === "list" && dialect.holds) return dialect.holds(column, dialect.literal(value))
    const isHeldAsNumber = column.type === "number" && column.native !== "VARCHAR" && NUMBER.test(value)
    return isHeldAsNumber ? `${column.sql} = ${value}` : `${text} = ${dialect.literal(value)}`
  })
  return `coalesce(${anyOf(tests)}, 1 = 0)`
}

export function containing(dialect: Dialect, column: Column, part: string): string {
  const pattern = dialect.literal(`%${part.replace(/[!%_]/g, "!$&")}%`)
  return `${dialect.lower(dialect.text(column))} LIKE ${dialect.lower(pattern)} ESCAPE '!'`
}

/** The SQL tests, all of which a row must pass. */
export function testsOf(dialect: Dialect, column: Column, condition: Condition): string[] {
  const { is, not, startsWith, contains } = condition
  const beginning = (start: string): string => {
    const literal = dialect.literal(start)
    return `substr(${dialect.text(column)}, 1, length(${literal})) = ${literal}`
  }
  return [
    is && isAmong(dialect, column, is),
    not && `NOT ${isAmong(dialect, column, not)}`,
    startsWith && beginning(startsWith),
    contains && containing(dialect, column, contains),
  ].filter((test): test is string => Boolean(test))
}
