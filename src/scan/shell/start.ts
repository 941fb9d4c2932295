import { basename } from "node:path"
import { kindOf, type Language, languageRunBy } from "../languages.ts"
import type { Place, Surroundings } from "../model.ts"
import { isPattern, isSystemFile, pathFrom } from "../paths.ts"
import type { Trail } from "../trail.ts"
import { absenceOf, intendedBy, isShellWord } from "./installed.ts"
import { effectOf, isKnownProgram } from "./programs.ts"
import { stopgapIn } from "./wrappers.ts"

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

/** Whether a command's first word is one of the user's own scripts, and not an installed program. */
function isOwn(program: string, trail: Trail, at: Start): boolean {
  const name = basename(program)
  if (isSystemFile(program) || languageRunBy(name)) return false
  if (isKnownProgram(name)) return program.includes("/") && !/\/s?bin\/[^/]+$|^\*/.test(program)
  if (kindOf(name)) return true
  const path = program.includes("/") && pathFrom(at.cwd, program)
  return Boolean(path && (!intendedBy(name) || trail.tree.script(path, at.file)))
}

function runInstalled(program: string, args: readonly string[], trail: Trail, at: Start): void {
  const name = basename(program)
  const language = languageRunBy(name)
  const absence = absenceOf(program, trail.tree, at)
  if (absence) trail.miss(program, at, absence)
  if (language) interpret(language, args, trail, at)
  else if (name === "run-parts") trail.run(pathFrom(at.cwd, `${args.at(-1)}/*`), at)
  else if (/^(npm|yarn|pnpm)$/.test(name)) runPackageScript(args, trail, at)
  else if (at.isScheduledLine && !absence && !isKnownProgram(name))
    trail.wonder(at, `What ${name} reads and writes is not known.`)
}

/** Follows one command: into the script that it runs, or to the files that it names. */
export function start(argv: readonly string[], trail: Trail, at: Start): void {
  const [program = "", ...args] = argv
  const [first = "", ...rest] = args
  const name = basename(program)
  if (program !== "stopgap" && stopgapIn(argv) >= 0) return
  const isScript = !isPattern(name) && isOwn(program, trail, at)
  noteEffect(isScript ? ["", ...args] : argv, trail, at)
  if (at.isScheduledLine && !isKnownProgram(name)) {
    const own = languageRunBy(name) ? args.findIndex((arg) => !arg.startsWith("-")) : -1
    runHandedScripts(args.slice(own + 1), trail, at)
  }

  if (isPattern(name) && kindOf(first)) trail.run(pathFrom(at.cwd, first), { ...at, args: rest })
  else if (isPattern(name)) trail.wonder(at, "Which program this runs is decided at run time.")
  else if (isScript) trail.run(pathFrom(at.cwd, program), { ...at, args })
  else if (!isShellWord(program)) runInstalled(program, args, trail, at)
}
