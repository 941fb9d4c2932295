import { basename, dirname, isAbsolute } from "node:path"
import { moduleFiles } from "./code/imports.ts"
import { readPage } from "./code/page.ts"
import { CodeWalk } from "./code/walk.ts"
import { type Disk, statOf, tidied } from "./disk.ts"
import { kindOf, type Language, languageOf } from "./languages.ts"
import type { Access, Flaw, Place, Step, Surroundings, Unknown } from "./model.ts"
import { isPattern, isSystemFile, isVague, shown, UNKNOWN } from "./paths.ts"
import { shellLine } from "./shell/quote.ts"
import { ShellWalk } from "./shell/walk.ts"
import { accessesIn } from "./sql.ts"
import type { Tree } from "./tree.ts"

const DEEPEST_SCRIPT = 16
/** Bounds loops and calls that multiply each other. */
const MOST_STEPS = 2_000_000
const SETS_VALUES = /(conf|settings|const|paths)[^/]*$/i
/** Made by installing or building, so their absence from a checkout says nothing. */
const BUILT = /(^|\/)(\.?venv|env|node_modules|vendor|dist|build|target)\//

/** All that one job, or one file that no job runs, is found to do. The readers of each language report to it. */
export class Trail {
  readonly #byPath = new Map<string | undefined, Access[]>()
  readonly flaws: Flaw[] = []
  readonly unknown: Unknown[] = []
  readonly scripts = new Set<string>()
  /** Scripts that were not found. Whether they are missing is judged once the whole tree is known. */
  readonly unfound: (Place & { readonly path: string })[] = []
  /** The SQLite database that was opened last. */
  database: string | undefined
  /** The first program that does real work, and the job's name if `stopgap run` gives it one. */
  work: string | undefined
  wrappedAs: string | undefined
  startsStopgap = false
  readonly #tested = new Set<string>()
  readonly #read = new Map<string, ReadonlyMap<string, string>>()
  #depth = 0
  #steps = 0

  /** With `followsScripts` off it stays within one file, and reads the files that it imports only for their values. */
  constructor(
    readonly tree: Tree,
    private readonly disk: Disk,
    private readonly followsScripts = true,
  ) {}

  get accesses(): Access[] {
    return [...this.#byPath.values()].flat()
  }

  #note(access: Access): void {
    if (!this.#byPath.get(access.path)?.push(access)) this.#byPath.set(access.path, [access])
  }

  mayGoOn(): boolean {
    return this.#steps++ < MOST_STEPS
  }

  get isCutShort(): boolean {
    return this.#steps > MOST_STEPS
  }

  touch(mode: Access["mode"], path: string | undefined, { file, line }: Place): void {
    if (!path) return
    if (mode !== "names" && isVague(path))
      this.wonder({ file, line }, `Which file this ${mode} is decided at run time.`)
    if (mode === "reads" && kindOf(path) === "sql")
      this.run(path, { file, line, cwd: "", variables: {} }, "sql")
    else this.#note({ file, line, mode, path })
  }

  query(sql: string, place: Place): void {
    for (const access of accessesIn(sql, place, this.database)) {
      if (access.table === UNKNOWN) this.wonder(access, "Which table this writes is decided at run time.")
      this.#note(access)
    }
  }

  #isWritten(path: string): boolean {
    return this.#byPath.get(path)?.some(({ mode }) => mode === "writes") ?? false
  }

  /** A file that is written, then moved or removed, was only scratch. */
  remove(path: string | undefined): void {
    if (path && this.#isWritten(path)) this.#byPath.delete(path)
  }

  wonder({ file, line }: Place, sentence: string): void {
    this.unknown.push({ file, line, sentence })
  }

  /** Returns whether there was a flaw. */
  blame(flaw: Flaw | undefined): boolean {
    if (flaw) this.flaws.push(flaw)
    return flaw !== undefined
  }

  /** A program whose presence is tested first may be absent. */
  noteTested(path: string): void {
    this.#tested.add(basename(path))
  }

  wasTested(path: string): boolean {
    return this.#tested.has(basename(path))
  }

  miss(program: string, { file, line }: Place, next = "Restore it, or remove the line."): void {
    if (this.wasTested(program)) return
    this.blame({ file, line, code: "missing-command", sentence: `${program} does not exist.`, next })
  }

  /** Follows a command that a scheduler or a program starts. */
  follow(step: Step, isScheduledLine = false): void {
    this.readCode(shellLine(step.command), "shell", step, step, isScheduledLine)
  }

  open(path: string | undefined, from: Place): { file: string; text: string } | undefined {
    const file = path && this.tree.script(path, from.file)
    const text = file && this.disk.text(file)
    if (!file || text === undefined) return undefined
    this.scripts.add(file)
    return { file, text: tidied(text) }
  }

  run(path: string | undefined, from: Place & Surroundings, language?: Language): void {
    if (!path || !this.followsScripts) return
    const script = this.open(path, from)
    if (script) this.readFile(script.file, script.text, from, language)
    else if (this.tree.script(path, from.file) || (isSystemFile(path) && statOf(path)))
      this.wonder(from, `What ${basename(path)} reads and writes is not known.`)
    else this.unfound.push({ file: from.file, line: from.line, path })
  }

  runModule(name: string, from: Place & Surroundings): void {
    const file = moduleFiles(name, [from.cwd], "__main__").find((path) => this.tree.script(path, from.file))
    if (file) this.run(file, from, "python")
    else if (!/^(pip|venv|playwright)$/.test(name))
      this.wonder(from, `What the module ${name} reads and writes is not known.`)
  }

  /** Reads the first of these files that exists, and returns the values that it sets. */
  importFirst(
    candidates: readonly string[],
    language: Language,
    surroundings: Surroundings,
  ): ReadonlyMap<string, string> {
    const isWanted = (path: string): boolean => this.followsScripts || SETS_VALUES.test(path)
    const file = candidates.find((path) => isWanted(path) && isAbsolute(path) && statOf(path)?.isFile())
    if (!file) return new Map()
    this.scripts.add(file)
    return this.readFile(file, tidied(this.disk.text(file) ?? ""), { ...surroundings, args: [] }, language)
  }

  readFile(
    file: string,
    text: string,
    surroundings: Surroundings,
    runAs?: Language,
  ): ReadonlyMap<string, string> {
    const key = [file, surroundings.cwd, ...(surroundings.args ?? [])].join("\0")
    const language =
      runAs ?? languageOf(file, text) ?? (text.startsWith("#!") || /\.\w+$/.test(file) ? undefined : "shell")
    const start = { file, line: 1 }
    if (!language) this.wonder(start, `${basename(file)} is in a language that the scan does not read.`)
    else if (!this.#read.has(key)) {
      this.#read.set(key, new Map())
      if (language === "php" && !this.followsScripts) this.readCode(text, "page", start, surroundings)
      // A PHP file begins as text.
      this.#read.set(
        key,
        this.readCode(language === "php" ? `?>${text}` : text, language, start, surroundings),
      )
    }
    return this.#read.get(key) ?? new Map()
  }

  readCode(
    text: string,
    language: Language,
    { file, line }: Place,
    surroundings: Surroundings,
    isScheduledLine = false,
  ): ReadonlyMap<string, string> {
    const origin = { file, line }
    let values: ReadonlyMap<string, string> = new Map()
    if (++this.#depth > DEEPEST_SCRIPT)
      this.wonder(origin, `Scripts are followed ${DEEPEST_SCRIPT} deep, and this lies deeper.`)
    else if (language === "shell") new ShellWalk(this, file, surroundings, isScheduledLine).read(text, origin)
    else if (language === "sql") this.query(text, origin)
    else if (language === "page") readPage(text, origin, this)
    else {
      const walk = new CodeWalk(this, language, text, origin, surroundings)
      walk.read()
      values = walk.values.known
    }
    this.#depth--
    return values
  }

  /** Sorts the scripts that were not found into the missing and the unknown. */
  settleUnfound(): void {
    for (const { path, ...place } of this.unfound) {
      const name = shown(this.tree.root, path)
      const isMadeHere = this.#isWritten(path)
      const mayBeBuilt = this.tree.root && (BUILT.test(name) || (!kindOf(path) && !statOf(dirname(path))))
      if (isPattern(basename(path))) this.wonder(place, "Which script this runs is decided at run time.")
      else if (!isMadeHere && !mayBeBuilt && this.tree.isSurelyMissing(path)) this.miss(name, place)
      else this.wonder(place, `${name} was not found in the scanned folder.`)
    }
  }
}
