// Whether a program that is not one of the user's scripts is there to be run.
import { basename, join } from "node:path"
import { distance } from "fastest-levenshtein"
import { statOf } from "../disk.ts"
import { languageRunBy } from "../languages.ts"
import type { Surroundings } from "../model.ts"
import { isPattern } from "../paths.ts"
import type { Tree } from "../tree.ts"
import { isKnownProgram } from "./programs.ts"

const OFTEN_MISSPELT = ["python", "python3", "bash", "node", "ruby", "perl", "curl", "rsync"]
const REAL_NEIGHBOURS = /^([bcijm]ython|pythonw|rbash|[mc]ode|rsyncd|(z|gr|c)?sync|[a-z]ash|[a-z]url)$/
const SHELL_WORDS =
  /^(trap|wait|eval|ulimit|umask|alias|shopt|let|break|continue|getopts|pwd|exec|disown|builtin)$/

export function isShellWord(word: string): boolean {
  return SHELL_WORDS.test(word)
}

function isFamiliar(name: string): boolean {
  return languageRunBy(name) !== undefined || isKnownProgram(name)
}

/** The well-known program that `name` is a slip of the finger for. */
export function intendedBy(name: string): string | undefined {
  const plain = name.replace(/[\d.]+$/, "")
  if (isFamiliar(name) || REAL_NEIGHBOURS.test(plain) || OFTEN_MISSPELT.includes(plain)) return undefined
  const sorted = (word: string): string => [...word].sort().join("")
  const near = OFTEN_MISSPELT.filter((known) => distance(name, known) <= 2)
  return (
    near.find((known) => sorted(known) === sorted(name)) ?? near.find((known) => distance(name, known) === 1)
  )
}

/** What to do about a program that is surely missing. Of another machine's programs, only a misspelt one is. */
export function absenceOf(
  program: string,
  tree: Tree,
  { variables: { PATH }, isScheduledLine }: Surroundings & { readonly isScheduledLine: boolean },
): string | undefined {
  const name = basename(program)
  const folders = program === name ? PATH?.split(":") : [""]
  if (folders?.some((folder) => isPattern(folder) || statOf(join(folder, program)))) return undefined
  const intended = intendedBy(name)
  if (intended) return `Did you mean ${intended}?`
  // A folder may be tried out where its interpreters and tools are not installed.
  const isExcused = tree.root ? isFamiliar(name) : isKnownProgram(name)
  if (!folders || !tree.runsHere || !isScheduledLine || isExcused) return undefined
  return program === name
    ? `Install it, or give its full path: PATH is only ${PATH} here.`
    : "Install it, or remove the line."
}
