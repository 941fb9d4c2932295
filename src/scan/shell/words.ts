import { basename, dirname } from "node:path"
import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash"
import { bounded, UNKNOWN } from "../paths.ts"

/** The state of a shell, as far as it can be known without running it. */
export interface Scope {
  cwd: string
  args: readonly string[]
  readonly self: string
  readonly variables: Map<string, string>
}

function variable(name: string, scope: Scope): string | undefined {
  if (name === "0" || name === "BASH_SOURCE") return scope.self
  if (name === "PWD") return scope.cwd || UNKNOWN
  return /^\d$/.test(name) ? scope.args[Number(name) - 1] : scope.variables.get(name)
}

function parameter({ parameter: name, operation, prefix }: ParameterExpansionPart, scope: Scope): string {
  const value = prefix ? undefined : variable(name, scope)
  if (!operation) return value ?? UNKNOWN
  if (operation.type === "Default" && /[-=]/.test(operation.operator)) {
    const chosen = value || expand(operation.operand, scope)
    if (operation.operator.endsWith("=")) scope.variables.set(name, chosen)
    return chosen
  }
  if (operation.type === "Default" && operation.operator.endsWith("?")) return value ?? UNKNOWN
  if (operation.type !== "Remove" || !value) return UNKNOWN
  const removal = operation.operator + operation.operand.text
  if (removal === "%/*") return dirname(value)
  if (removal === "##*/") return basename(value)
  return removal === "%/" ? value : UNKNOWN
}

/** What `$(…)` prints, for the few commands with which scripts find their own folder. */
function output(script: ParsedScript | undefined, outer: Scope): string {
  const scope = { ...outer }
  let printed = UNKNOWN
  for (const node of script?.commands.flatMap(({ command }) =>
    command.type === "AndOr" ? command.commands : [command],
  ) ?? []) {
    if (node.type !== "Command") return UNKNOWN
    const operands = node.args.map((word) => (word.type === "Word" ? expand(word, scope) : word.text))
    const path = operands.find((operand) => !operand.startsWith("-")) ?? UNKNOWN
    const name = node.name?.value
    if (name === "cd") scope.cwd = /^[/*]/.test(path) ? path : `${scope.cwd || UNKNOWN}/${path}`
    else if (name === "pwd") printed = scope.cwd || UNKNOWN
    else if (name === "dirname" && path !== UNKNOWN) printed = dirname(path)
    else if (name === "basename" && operands.length === 1) printed = basename(path)
    else if (name === "realpath" || name === "readlink") printed = path
    else if (name === "mktemp") printed = "/dev/temporary"
    else if ((name === "which" || name === "command") && path !== UNKNOWN) printed = path
  }
  return printed
}

function expandPart(part: WordPart, scope: Scope): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value
    case "DoubleQuoted":
      return expandParts(part.parts, scope)
    case "SimpleExpansion":
      return variable(part.text.slice(1), scope) ?? UNKNOWN
    case "ParameterExpansion":
      return parameter(part, scope)
    case "CommandExpansion":
      return output(part.script, scope)
    default:
      return UNKNOWN
  }
}

export function expandParts(parts: readonly WordPart[], scope: Scope): string {
  return parts.reduce((text, part) => bounded(text + expandPart(part, scope)), "")
}

export function expand(word: Word, scope: Scope): string {
  const value = word.parts ? expandParts(word.parts, scope) : word.value
  return /^~(\/|$)/.test(word.text) ? (scope.variables.get("HOME") ?? UNKNOWN) + value.slice(1) : value
}

/** The arguments that a word becomes: several for "$@", or for a bare variable that holds a command. */
export function fields(word: Word, scope: Scope): string[] {
  if (/^"?\$\{?[@*]\}?"?$/.test(word.text)) return [...scope.args]
  const value = expand(word, scope)
  return /^\$\{?\w+\}?$/.test(word.text) ? value.split(/\s+/).filter(Boolean) : [value]
}
