import { basename } from "node:path"
import { isMarker, workIn } from "../habits.ts"
import type { CodeLanguage } from "../languages.ts"
import type { Place, Surroundings } from "../model.ts"
import { isDataFile, pathFrom, placesIn, UNKNOWN } from "../paths.ts"
import { looksLikeSql } from "../sql.ts"
import type { Trail } from "../trail.ts"
import { type Call, touchesOf } from "./calls.ts"
import { Helpers } from "./helpers.ts"
import { importsIn } from "./imports.ts"
import { MarkerWatch } from "./markers.ts"
import { contentOf, split, type Token, tokenize } from "./tokens.ts"
import { Values } from "./values.ts"

const LONGEST_RECEIVER = 24
const STARTS_PROGRAM =
  /^(system|popen|Popen|run|call|check_call|check_output|exec|execSync|execFile|execFileSync|spawn|spawnSync|shell_exec|passthru)$/
const PUBLISHES = /^(upload|publish|sync)($|_|[A-Z])|^(git|commit)\w*[pP]ush$/
const PROCESS_MODULE = /^(|os|subprocess|sp|child_process|cp|Kernel)$/

/** If the brackets at `index` hold a function's parameters: its name, which may be empty. */
function definedBy(tokens: readonly Token[], index: number): string | undefined {
  const [near = "", far = ""] = [1, 2].map((back) => tokens[index - back]?.text)
  if (/^(def|function)$/.test(far)) return near
  if (near !== "function" && tokens[index + 1]?.text !== "=>") return undefined
  const sign = near === "=" ? index - 1 : index - 2
  return (tokens[sign]?.text === "=" && tokens[sign - 1]?.text) || ""
}

/** Reads Python, JavaScript, PHP or Ruby for the files and tables that it names. */
export class CodeWalk {
  readonly values: Values
  readonly #at: (offset: number) => Place
  /** The names of the files whose use has been understood. */
  readonly #explained = new Set<string>()
  readonly #strings: Token[] = []
  readonly #markers: MarkerWatch
  readonly #helpers = new Helpers()
  #isRehearsal = true

  constructor(
    private readonly trail: Trail,
    private readonly language: CodeLanguage,
    private readonly code: string,
    private readonly origin: Place,
    private surroundings: Surroundings,
  ) {
    this.values = new Values(language, origin.file, surroundings)
    this.#at = placesIn(code, origin)
    this.#markers = new MarkerWatch(code, origin)
  }

  read(): void {
    for (const candidates of importsIn(this.code, this.language, this.origin.file, this.surroundings.cwd)) {
      for (const [name, value] of this.trail.importFirst(candidates, this.language, this.surroundings))
        this.values.assign(name, value)
    }
    const tokens = tokenize(this.code, this.language)
    // A function may use a constant that is set below it, so a first pass only gathers values and helpers.
    this.#block(tokens)
    this.#isRehearsal = false
    this.#block(tokens)
    for (const token of this.#strings) this.#leftover(token)
  }

  #block(tokens: readonly Token[]): void {
    for (const statement of split(tokens, "\n", ";")) {
      this.#expression(statement)
      for (const clause of split(statement, ",")) this.#assignment(clause)
    }
  }

  #assignment(tokens: readonly Token[]): void {
    if (tokens[0]?.text === "for") this.values.assign(tokens[1]?.text ?? "", UNKNOWN)
    const isProperty = tokens[1]?.text === ":" && !tokens.some(({ text }) => text === "=")
    const sign = isProperty ? 1 : tokens.findIndex(({ text }) => text === "=" || text === "=>")
    const typed = tokens.findIndex(({ text }) => text === ":")
    const target = tokens.slice(0, typed > 0 && typed < sign ? typed : Math.max(sign, 0))
    const last = target.at(-1)
    if (!last || last.kind === "group") return
    const value = this.values.of(tokens.slice(sign + 1))
    if (!isProperty && last.kind === "name" && !this.values.receiverOf(target))
      this.values.assign(last.text, value)
    else this.#property(last.kind === "string" ? contentOf(last) : last.text, value)
  }

  /** Properties of all objects share one table, so one that is given two values has none. */
  #property(name: string, value: string): void {
    const known = this.values.known.get(`.${name}`)
    if (value !== UNKNOWN)
      this.values.assign(`.${name}`, known === undefined || known === value ? value : UNKNOWN)
  }

  #expression(tokens: readonly Token[]): void {
    for (const [index, token] of tokens.entries()) {
      if (token.kind === "string" && !this.#isRehearsal) this.#string(token)
      if (this.#isBareCall(tokens, index)) {
        const [items = []] = split(tokens.slice(index, index + LONGEST_RECEIVER), "do", "if", "unless")
        this.#call(this.#callee(tokens, index), { ...token, items })
      }
      if (token.kind !== "group" || !this.trail.mayGoOn()) continue
      if (token.text === "{") this.#block(token.items)
      else this.#expression(token.items)
      if (token.text !== "(") continue
      const defined = definedBy(tokens, index)
      if (defined !== undefined) this.#define(defined, token.items)
      else if (tokens[index - 1]?.kind === "name") this.#call(this.#callee(tokens, index), token)
    }
  }

  /** Whether the arguments of a call such as Ruby's `File.write "a.csv", rows` begin at `index`. */
  #isBareCall(tokens: readonly Token[], index: number): boolean {
    return (
      this.language === "ruby" &&
      tokens[index - 2]?.text === "." &&
      tokens[index - 1]?.kind === "name" &&
      /string|name/.test(tokens[index]?.kind ?? "")
    )
  }

  #define(name: string, tokens: readonly Token[]): void {
    const parameters = split(tokens, ",").map((parameter) => {
      const [[first] = [], fallback = []] = split(parameter, "=")
      if (first) this.values.assign(first.text, this.values.of(fallback))
      return first?.text ?? ""
    })
    this.#helpers.define(name, parameters)
  }

  /** The chain, such as `(base / "a").open`, that ends before `end`. */
  #callee(tokens: readonly Token[], end: number): readonly Token[] {
    let start = end - 1
    while (end - start < LONGEST_RECEIVER) {
      const previous = tokens[start - 1]
      if (start >= 2 && this.values.receiverOf(tokens.slice(start - 2, start + 1))) start -= 2
      else if (
        tokens[start]?.kind === "group" &&
        previous?.kind === "name" &&
        !/^(with|return|await|in|if)$/.test(previous.text)
      )
        start--
      else break
    }
    return tokens.slice(start, end)
  }

  #call(callee: readonly Token[], group: Token): void {
    const name = callee.at(-1)?.text ?? ""
    const receiver = this.values.receiverOf(callee) ?? []
    const parts = split(group.items, ",").filter((part) => part.length)
    const teaches = (): boolean =>
      name === "add_argument" ||
      name === "define" ||
      [receiver, ...parts].some((part) => this.#helpers.isParameter(part))
    if (this.#isRehearsal && !teaches()) return
    const isKeyword = (part: readonly Token[]): boolean => part[1]?.text === "=" || part[1]?.text === ":"
    const positional = parts.filter((part) => !isKeyword(part))
    const call: Call = {
      name,
      owner: receiver.at(-1)?.text ?? "",
      receiver: this.values.of(receiver),
      args: positional.map((part) => this.values.of(part)),
      keywords: Object.fromEntries(
        parts.filter(isKeyword).map((part) => [part[0]?.text, this.values.of(part.slice(2))]),
      ),
    }
    const place = this.#at(group.offset)
    const [first = UNKNOWN, second = UNKNOWN] = call.args
    if (name === "define") this.values.assign(first, second)
    else if (name === "add_argument") this.#option(call)
    else if (this.#isRehearsal) this.#helpers.learn(call, receiver, positional)
    else if (name === "chdir")
      this.surroundings = { ...this.surroundings, cwd: first === UNKNOWN ? "" : (this.#path(first) ?? "") }
    else if (STARTS_PROGRAM.test(name) && PROCESS_MODULE.test(call.owner)) this.#startProgram(parts, place)
    else if (name === "to_sql") this.trail.query(`INSERT INTO ${first}`, place)
    else this.#touch(call, place)
  }

  /** The value of a command-line option is what the job passes, or else its default. */
  #option({ args, keywords }: Call): void {
    const passed = this.surroundings.args ?? []
    const position = passed.findIndex((arg) => args.includes(arg))
    const name = args.at(-1)?.replace(/^-+/, "").replaceAll("-", "_")
    this.values.assign(`.${name}`, (position < 0 ? keywords.default : passed[position + 1]) ?? UNKNOWN)
  }

  #startProgram([first = [], second = []]: readonly (readonly Token[])[], place: Place): void {
    const listed = (part: readonly Token[]): string[] | undefined =>
      part[0]?.text === "["
        ? split(part[0].items, ",")
            .filter((item) => item.length)
            .map((item) => this.values.of(item))
        : undefined
    const rest = listed(second)
    const command = listed(first) ?? (rest ? [this.values.of(first), ...rest] : this.values.of(first))
    if (command === UNKNOWN) return
    this.trail.follow({ ...this.surroundings, ...place, command })
    this.trail.blame(
      this.#markers.work(workIn(typeof command === "string" ? command.split(" ") : command, place, false)),
    )
  }

  #touch(call: Call, place: Place): void {
    const plain = touchesOf(call)
    const learned = plain.some(({ mode }) => mode === "writes") ? [] : this.#helpers.touchesOf(call)
    if (PUBLISHES.test(call.name))
      this.trail.blame(
        this.#markers.work({ ...place, path: call.name, name: `${call.name}()`, isDurable: true }),
      )
    for (const { mode, path: written } of learned.length ? learned : plain) {
      const path = this.#path(written)
      if (mode === "removes") this.trail.remove(path)
      else if (mode === "opens-database") this.trail.database = path
      else this.trail.touch(mode, path, place)
      if (path) this.#explained.add(basename(path))
      if (path && mode === "writes") this.#noteWrite(path, place)
    }
  }

  #noteWrite(path: string, place: Place): void {
    if (isMarker(path)) this.#markers.mark(path, place)
    else if (isDataFile(path) && !path.endsWith(".log"))
      this.trail.blame(
        this.#markers.work({ ...place, path, name: `the writing of ${basename(path)}`, isDurable: false }),
      )
  }

  #path(written: string): string | undefined {
    const home = this.surroundings.variables.HOME ?? UNKNOWN
    return pathFrom(this.surroundings.cwd, written.replace(/^~(?=\/)/, () => home).replace(/\?.*/, ""))
  }

  #string(token: Token): void {
    const content = contentOf(token)
    if (looksLikeSql(content)) this.trail.query(this.values.of([token]), this.#at(token.offset))
    else if (/^\S+\.\w+$/.test(content)) this.#strings.push(token)
  }

  /** A name that no call was seen to use may still be read, written or run. */
  #leftover(token: Token): void {
    const path = pathFrom("", this.values.of([token]).replace(/^\//, "*/"))
    if (path && !this.#explained.has(basename(path)) && (isDataFile(path) || !path.includes(UNKNOWN)))
      this.trail.touch("names", path, this.#at(token.offset))
  }
}
