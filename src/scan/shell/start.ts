import { basename, join } from "node:path"
import { distance } from "fastest-levenshtein"
import { statOf } from "../disk.ts"
import { kindOf, type Language, languageRunBy } from "../languages.ts"
import type { Place, Surroundings } from "../model.ts"
import { isPattern, isSystemFile, pathFrom } from "../paths.ts"
import type { Trail } from "../trail.ts"
import { effectOf, isKnownProgram } from "./programs.ts"

export interface Start extends Place, Surroundings {
  /** What it is fed on stdin. */
  readonly input?: Place & { readonly text: string }
  readonly isScheduledLine: boolean
}

const INLINE_OPTION: Partial<Record<Language, RegExp>> = {
  shell: /^-[a-z]*c$/,
  python: /^-c$/,
  javascript: /^-[ep]$/,
  ruby: /^-e$/,
  php: /^-r$/,
}
const VALUED_OPTION = /^(-[euxl]*o|-[WXIrd]|--require|--import|--loader)$/
const OFTEN_MISSPELT = ["python", "python3", "bash", "node", "ruby", "perl", "curl", "rsync"]
const REAL_NEIGHBOURS = /^([bcijm]ython3?|pythonw|rbash|mode|code|rsyncd|zsync|grsync|[a-z]ash|[a-z]url)$/
const SHELL_WORDS =
  /^(trap|wait|eval|ulimit|umask|alias|shopt|let|break|continue|getopts|pwd|exec|disown|builtin)$/

function intendedBy(name: string): string | undefined {
  if (
    languageRunBy(name) ||
    isKnownProgram(name) ||
    REAL_NEIGHBOURS.test(name) ||
    OFTEN_MISSPELT.includes(name.replace(/[\d.]+$/, ""))
  )
    return undefined
  const sorted = (word: string): string => [...word].sort().join("")
  const near = OFTEN_MISSPELT.filter((known) => distance(name, known) <= 2)
  return (
    near.find((known) => sorted(known) === sorted(name)) ?? near.find((known) => distance(name, known) === 1)
  )
}

/** On this machine any program can be looked for. What a checkout's machine has is not known, so only a misspelling counts. */
function checkInstalled(program: string, trail: Trail, at: Start): boolean {
  const folders = program.includes("/") ? [""] : at.variables.PATH?.split(":")
  if (
    SHELL_WORDS.test(program) ||
    folders?.some((folder) => isPattern(folder) || statOf(join(folder, program)))
  )
    return true
  const intended = intendedBy(basename(program))
  if (intended) trail.miss(program, at, `Did you mean ${intended}?`)
  else if (folders && !trail.tree.root && at.isScheduledLine && !isKnownProgram(program))
    trail.miss(
      program,
      at,
      program.includes("/") ? undefined : `Give its full path: PATH is only ${at.variables.PATH} here.`,
    )
  else return true
  return false
}

function interpret(language: Language, args: readonly string[], trail: Trail, at: Start): void {
  const variables = args.includes("pipefail") ? { ...at.variables, SHELLOPTS: "pipefail" } : at.variables
  const isSubject = (arg: string, index: number): boolean => {
    if (arg === "-" || INLINE_OPTION[language]?.test(arg) || (language === "python" && arg === "-m"))
      return true
    return !arg.startsWith("-") && arg !== "run" && !VALUED_OPTION.test(args[index - 1] ?? "")
  }
  const position = args.findIndex(isSubject)
  const [subject = "-", ...rest] = position < 0 ? [] : args.slice(position)
  const [value = ""] = rest
  if (subject === "-m") trail.runModule(value, { ...at, args: rest.slice(1) })
  else if (!subject.startsWith("-"))
    trail.run(pathFrom(at.cwd, subject), { ...at, variables, args: rest }, language)
  else if (subject !== "-")
    trail.readCode(value, language, at, { ...at, variables, args: rest.slice(2) }, at.isScheduledLine)
  else if (at.input) trail.readCode(at.input.text, language, at.input, { ...at, args: rest })
}

function runPackageScript(args: readonly string[], trail: Trail, at: Start): void {
  const name = args.find((arg) => !/^(-|run$|run-script$)/.test(arg)) ?? ""
  const manifest = /^(install|ci|i)$/.test(name)
    ? undefined
    : trail.open(pathFrom(at.cwd, "package.json"), at)
  const entry =
    manifest &&
    Array.from(manifest.text.matchAll(/"([^"\n]+)"\s*:\s*"((?:\\.|[^"\\\n])*)"/g)).find(
      ([, key]) => key === name,
    )
  if (!manifest || !entry) return
  const line = manifest.text.slice(0, entry.index).split("\n").length
  trail.readCode(
    entry[2]?.replace(/\\(.)/g, "$1") ?? "",
    "shell",
    { file: manifest.file, line },
    { ...at, variables: { ...at.variables, PATH: "*" } },
  )
}

function noteEffect(argv: readonly string[], trail: Trail, at: Start): void {
  const { sql, removes = [], ...touched } = effectOf(argv)
  for (const mode of ["reads", "writes", "names"] as const) {
    for (const path of touched[mode] ?? []) trail.touch(mode, pathFrom(at.cwd, path), at)
  }
  for (const path of removes) trail.remove(pathFrom(at.cwd, path))
  if (!sql) return
  trail.database = sql.database && pathFrom(at.cwd, sql.database)
  for (const statement of sql.statements) trail.query(statement, at)
  if (at.input) trail.query(at.input.text, at.input)
}

/** A script that a job hands to a runner of its own is run too. */
function runHandedScripts(args: readonly string[], trail: Trail, at: Start): void {
  for (const arg of args.filter((arg) => /^[\w./-]+\.(py|sh|js|rb|php)$/.test(arg))) {
    const path = pathFrom("", arg)
    if (path && trail.tree.script(path, at.file)) trail.run(path, { ...at, args: [] })
  }
}

/** Follows one command: into the script that it runs, or to the files that it names. */
export function start(argv: readonly string[], trail: Trail, at: Start): void {
  const [program = "", ...args] = argv
  const name = basename(program)
  const language = languageRunBy(name)
  const isInstalled = !program.includes("/") || isSystemFile(program) || language || isKnownProgram(name)
  const isOwn = !isInstalled || (!program.includes("/") && kindOf(program) !== undefined)
  noteEffect(argv, trail, at)
  if (at.isScheduledLine && !isKnownProgram(name))
    runHandedScripts(
      language ? args.slice(args.findIndex((arg) => !arg.startsWith("-")) + 1) : args,
      trail,
      at,
    )

  if (isPattern(name)) {
    const [script = ""] = args
    if (kindOf(script)) trail.run(pathFrom(at.cwd, script), { ...at, args: args.slice(1) })
    else trail.wonder(at, "Which program this runs is decided at run time.")
  } else if (isOwn && !intendedBy(name)) trail.run(pathFrom(at.cwd, program), { ...at, args })
  else if (!checkInstalled(program, trail, at)) return
  else if (language) interpret(language, args, trail, at)
  else if (/^(npm|yarn|pnpm)$/.test(name)) runPackageScript(args, trail, at)
  else if (at.isScheduledLine && !isKnownProgram(name) && !SHELL_WORDS.test(name))
    trail.wonder(at, `What ${name} reads and writes is not known.`)
}
