import { closest, distance } from "fastest-levenshtein"
import { StopgapError } from "./errors.ts"
import { listed } from "./words.ts"

/** Names of jobs, datasets, readers and channels also appear in paths, URLs and shell commands. */
export function isName(text: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,99}$/u.test(text)
}

export const NAME_RULE = "up to 100 letters, digits, dots, dashes and underscores"

/** "Did you mean …?" for a near miss; otherwise the choices. */
export function suggestion(typed: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none yet."
  const folded = known.map((name) => name.toLowerCase())
  const nearest = closest(typed.toLowerCase(), folded)
  const name = known[folded.indexOf(nearest)]
  const isNear = distance(typed.toLowerCase(), nearest) <= Math.max(2, nearest.length / 2)
  return isNear ? `Did you mean "${name}"?` : `The nearest is "${name}"; there are ${listed(known, 12)}.`
}

export class UnknownName extends StopgapError {
  constructor(kind: string, typed: string, known: readonly string[]) {
    super(`There is no ${kind} named "${typed}".`, suggestion(typed, known))
  }
}

/** Looks a user's name up without falling through to `constructor` and its kin. */
export function own<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined
}

export function named<T>(kind: string, table: Readonly<Record<string, T>>, name: string): T {
  const found = own(table, name)
  if (found === undefined) throw new UnknownName(kind, name, Object.keys(table))
  return found
}
