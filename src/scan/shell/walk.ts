import { basename } from "node:path"
import {
  type AndOr,
  type Command,
  forEachChild,
  type Pipeline,
  parse,
  type Redirection,
  type SyntaxNode,
} from "unbash"
import {
  earlyMarker,
  hiddenByFallback,
  hiddenByPipe,
  isMarker,
  type Marker,
  type Work,
  workIn,
} from "../habits.ts"
import type { Place, Surroundings } from "../model.ts"
import { isDataFile, pathFrom, placesIn, UNKNOWN } from "../paths.ts"
import type { Trail } from "../trail.ts"
import { start } from "./start.ts"
import { expand, expandParts, fields, type Scope } from "./words.ts"
import { stopgapIn, unwrapped, wrappedName } from "./wrappers.ts"

const DEEPEST_CALL = 8
const MOST_LOOP_TURNS = 20
const ALWAYS_SUCCEEDS = /^(true|:|\/(usr\/)?bin\/true|exit 0)$/

interface Source {
  readonly text: string
  readonly at: (offset: number) => Place
}

/** Reads a shell script from top to bottom, taking every branch, and tells the trail what it would do. */
export class ShellWalk {
  #scope: Scope
  #source: Source = { text: "", at: () => ({ file: "", line: 1 }) }
  readonly #functions = new Map<string, { body: SyntaxNode; source: Source }>()
  #markers: Marker[] = []
  #lastWork: Work | undefined
  #hasPipefail: boolean
  /** Inside a condition or `$(…)`, where an exit code or an output is being asked for. */
  #isAsking = false
  #calls = 0

  /** In a scheduled line, unlike in a script, any program is the job's work. */
  constructor(
    private readonly trail: Trail,
    self: string,
    { cwd, variables, args = [] }: Surroundings,
    private readonly isScheduledLine = false,
  ) {
    this.#scope = { cwd, args, self, variables: new Map(Object.entries(variables)) }
    this.#hasPipefail = variables.SHELLOPTS?.includes("pipefail") ?? false
  }

  read(text: string, origin: Place): void {
    const script = parse(text)
    const at = placesIn(text, origin)
    const [error] = script.errors ?? []
    if (error) this.trail.wonder(at(error.pos), `The shell code does not parse: ${error.message}.`)
    // Where exit codes go in code that does not parse cannot be told.
    this.#isAsking ||= error !== undefined
    this.#hasPipefail ||= /PIPESTATUS|^#!.*pipefail/.test(text)
    this.#within({ text, at }, script)
    const ending = this.isScheduledLine ? /; *(true|:|exit 0) *$/.exec(text)?.[0] : undefined
    if (ending && this.#lastWork) this.trail.blame(hiddenByFallback(this.#lastWork, ending))
  }

  #within(source: Source, node: SyntaxNode): void {
    const outer = this.#source
    this.#source = source
    this.#visit(node)
    this.#source = outer
  }

  #children(node: SyntaxNode): void {
    forEachChild(node, (child) => this.#visit(child))
  }

  #visit(node: SyntaxNode): void {
    if (!this.trail.mayGoOn()) return
    if (node.type === "Command") this.#command(node)
    else if (node.type === "Pipeline") this.#pipeline(node)
    else if (node.type === "AndOr") this.#andOr(node)
    else if (node.type === "Function")
      this.#functions.set(node.name.value, { body: node.body, source: this.#source })
    else if (node.type === "Subshell") this.#subshell(() => this.#children(node))
    else if (node.type === "CommandExpansion") this.#subshell(() => this.#asking(() => this.#children(node)))
    else if (node.type === "CaseItem") this.#branch(node.body)
    else if (node.type === "Redirect") this.#redirect(node)
    else if (node.type === "TestUnary") this.trail.noteTested(expand(node.operand, this.#scope))
    else if (node.type === "If" || node.type === "Elif") {
      this.#asking(() => this.#visit(node.clause))
      this.#branch(node.then)
      for (const other of node.type === "If" ? [...node.elif, node.else] : []) if (other) this.#branch(other)
    } else if (node.type === "While") {
      this.#asking(() => this.#visit(node.clause))
      this.#visit(node.body)
    } else if (node.type === "For") {
      const values = node.wordlist?.flatMap((word) => fields(word, this.#scope)) ?? []
      for (const value of values.length && values.length <= MOST_LOOP_TURNS ? values : [UNKNOWN]) {
        this.#scope.variables.set(node.name.value, value)
        this.#branch(node.body)
      }
    } else this.#children(node)
  }

  #subshell(walk: () => void): void {
    const { cwd } = this.#scope
    walk()
    this.#scope.cwd = cwd
  }

  #asking(walk: () => void): void {
    const wasAsking = this.#isAsking
    this.#isAsking = true
    walk()
    this.#isAsking = wasAsking
  }

  /** A marker that one branch writes says nothing about the work of another. */
  #branch(node: SyntaxNode): void {
    const before = [...this.#markers]
    this.#visit(node)
    this.#markers = this.#markers.filter((marker) => before.includes(marker))
  }

  #argv({ name, args }: Command): readonly string[] {
    const words = name ? [name, ...args] : []
    return words.flatMap((word) => (word.type === "Word" ? fields(word, this.#scope) : [word.text]))
  }

  /** The work that a command, a group or a call of a function ends with. */
  #workOf(node: SyntaxNode): Work | undefined {
    const before = this.#lastWork
    this.#visit(node)
    return this.#lastWork === before || this.#isAsking ? undefined : this.#lastWork
  }

  #pipeline({ commands }: Pipeline): void {
    const before = this.#lastWork
    const work = commands
      .map((command) => this.#workOf(command))
      .slice(0, -1)
      .find(Boolean)
    const last = commands.at(-1)
    const name = last?.type === "Command" ? basename(unwrapped(this.#argv(last))[0] ?? "") : "a loop"
    // A pipe into grep asks a question, and "no" is an answer.
    if (/^(grep|read)$/.test(name)) this.#lastWork = before
    else if (work && !this.#hasPipefail) this.trail.blame(hiddenByPipe(work, name))
  }

  #andOr({ commands, operators }: AndOr): void {
    let work: Work | undefined
    for (const [index, command] of commands.entries()) {
      const text = this.#source.text.slice(command.pos, command.end)
      const isExcuse =
        ALWAYS_SUCCEEDS.test(text) ||
        (this.isScheduledLine && /^(echo|logger) /.test(text) && index === commands.length - 1)
      if (work && operators[index - 1] === "||" && isExcuse)
        this.trail.blame(hiddenByFallback(work, `|| ${text}`))
      work = this.#workOf(command) ?? (operators[index - 1] === "||" ? undefined : work)
    }
  }

  #command(node: Command): void {
    const place = this.#source.at(node.pos)
    const argv = this.#argv(node)
    const [name = "", ...args] = argv
    const assigned = this.#assignments(node)
    const isDeclaration = /^(|export|local|declare|readonly|typeset)$/.test(name)
    if (isDeclaration) for (const [variable, value] of assigned) this.#scope.variables.set(variable, value)
    for (const child of [...node.prefix, ...node.suffix]) if (child.type !== "Redirect") this.#visit(child)

    if (!isDeclaration && !this.#builtIn(name, args, place)) {
      const variables = Object.fromEntries([...this.#scope.variables, ...assigned])
      const inner = unwrapped(argv)
      if (this.isScheduledLine) {
        this.trail.wrappedAs ??= wrappedName(argv)
        this.trail.startsStopgap ||= stopgapIn(argv) >= 0 || stopgapIn(inner) >= 0
      }
      start(inner, this.trail, {
        ...place,
        cwd: this.#scope.cwd,
        variables,
        input: this.#input(node.redirects),
        isScheduledLine: this.isScheduledLine,
      })
      this.#noteWork(inner, place)
    }
    if (basename(name) === "touch") for (const path of args) this.#noteMarker(path, place)
    for (const redirect of node.redirects) {
      if (redirect.type !== "Redirect") continue
      const path = this.#redirect(redirect)
      if (path && /^(echo|printf|date|:|)$/.test(basename(name))) this.#noteMarker(path, place)
    }
  }

  #assignments({ prefix, args }: Command): [string, string][] {
    return [...prefix, ...args].flatMap((word): [string, string][] => {
      if (word.type !== "Assignment") return []
      return [
        [word.name, word.value.type === "Word" && !word.append ? expand(word.value, this.#scope) : UNKNOWN],
      ]
    })
  }

  /** Whether the shell itself runs this command. */
  #builtIn(name: string, args: readonly string[], place: Place): boolean {
    const scope = this.#scope
    const operands = args.filter((arg) => !arg.startsWith("-"))
    const called = this.#functions.get(name)
    if (called) this.#call(args, () => this.#within(called.source, called.body))
    else if (name === "set")
      this.#hasPipefail = args.includes("pipefail") ? !args.includes("+o") : this.#hasPipefail
    else if (name === "shift") scope.args = scope.args.slice(Number(args[0] ?? 1))
    else if (name === "read") for (const variable of operands) scope.variables.delete(variable)
    else if (/^(test|\[|command|type|which|hash)$/.test(name))
      for (const path of operands) this.trail.noteTested(path)
    else if (/^(cd|pushd|popd)$/.test(name)) {
      const folder = pathFrom(scope.cwd, operands[0] ?? UNKNOWN)
      scope.cwd = folder && folder !== UNKNOWN ? folder : ""
    } else if (name === "source" || name === ".") {
      // What is sourced may set PATH, unseen.
      scope.variables.delete("PATH")
      const script = this.trail.open(pathFrom(scope.cwd, operands[0] ?? ""), place)
      if (script) this.#call(scope.args, () => this.read(script.text, { file: script.file, line: 1 }))
    } else return false
    return true
  }

  #call(args: readonly string[], walk: () => void): void {
    if (this.#calls >= DEEPEST_CALL) return
    const outer = this.#scope.args
    this.#calls++
    this.#scope.args = args
    walk()
    this.#scope.args = outer
    this.#calls--
  }

  /** Returns the path that it writes, if any. */
  #redirect({ operator, target, pos }: Extract<Redirection, { type: "Redirect" }>): string | undefined {
    const written = target && expand(target, this.#scope)
    if (!written || (operator.endsWith("&") && /^[\d*-]+$/.test(written))) return undefined
    if (/\$\{?GITHUB_(ENV|OUTPUT|PATH|STEP_SUMMARY)/.test(target.text)) return undefined
    if (target.parts?.[0]?.type === "ProcessSubstitution") return void this.#visit(target)
    const mode = operator === "<" ? "reads" : "writes"
    this.trail.touch(mode, pathFrom(this.#scope.cwd, written), this.#source.at(pos))
    return mode === "writes" ? written : undefined
  }

  /** What a here-document or a here-string feeds to the command. */
  #input(redirects: readonly Redirection[]): (Place & { text: string }) | undefined {
    for (const redirect of redirects) {
      if (redirect.type === "HereString" && redirect.target)
        return { ...this.#source.at(redirect.pos), text: expand(redirect.target, this.#scope) }
      if (redirect.type !== "HereDoc") continue
      const { parts, text, pos } = redirect.body
      return { ...this.#source.at(pos), text: parts ? expandParts(parts, this.#scope) : text }
    }
    return undefined
  }

  #noteMarker(path: string, place: Place): void {
    const isGuard = this.trail.wasTested(path) && !isDataFile(path) && !/\brm\b/.test(this.#source.text)
    if (isMarker(path, isGuard)) this.#markers.push({ ...place, path, follows: this.#lastWork })
  }

  #noteWork(argv: readonly string[], place: Place): void {
    const work = workIn(argv, place, this.isScheduledLine)
    if (!work) return
    this.#lastWork = work
    if (this.isScheduledLine && !this.#isAsking) this.trail.work ??= work.path
    this.#markers = this.#markers.filter((marker) => !this.trail.blame(earlyMarker(marker, work)))
  }
}
