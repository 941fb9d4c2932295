import { basename, dirname, extname } from "node:path"
import type { CodeLanguage } from "../languages.ts"
import type { Surroundings } from "../model.ts"
import { bounded, UNKNOWN } from "../paths.ts"
import { contentOf, split, type Token, tokenize } from "./tokens.ts"

/** Longer expressions do not build paths. */
const LONGEST_EXPRESSION = 80

const INTERPOLATIONS: Readonly<Record<CodeLanguage, { readonly opening: RegExp; readonly hole: RegExp }>> = {
  python: { opening: /^r?f/i, hole: /\{([^{}:!]*)[^{}]*\}/g },
  javascript: { opening: /^`/, hole: /\$\{([^{}]*)\}/g },
  php: { opening: /^["<]/, hole: /\{(\$[^{}]*)\}|(\$\w+)/g },
  ruby: { opening: /^["`<]/, hole: /#\{([^{}]*)\}/g },
}
/** The index of the first argument in `sys.argv` and its kin. */
const FIRST_ARGUMENT: Readonly<Record<CodeLanguage, number>> = { python: 1, javascript: 2, php: 1, ruby: 0 }
const ENVIRONMENT = /^(env|environ|ENV|\$_ENV)$/
const UNCHANGED =
  /^(str|String|abspath|realpath|normpath|normalize|expanduser|expandvars|absolute|as_posix|fileURLToPath|strip|trim|toString|freeze|to_s|pathname)$/

function folderOf(path: string): string {
  return path === UNKNOWN ? path : dirname(path)
}

function joined(parts: readonly string[]): string {
  return parts.reduce((path, part) =>
    part.startsWith("/") && /^[^/*]/.test(path) ? part : `${path}/${part}`,
  )
}

/** Works out the strings that a program builds, with * for each part that only running it would tell. */
export class Values {
  /** Variables by name, and properties of any object as ".name". */
  readonly known: Map<string, string>

  constructor(
    private readonly language: CodeLanguage,
    file: string,
    private readonly surroundings: Surroundings,
  ) {
    const folder = dirname(file)
    this.known = new Map(
      Object.entries({
        __file__: file,
        __FILE__: file,
        __filename: file,
        __dirname: folder,
        __DIR__: folder,
        __dir__: folder,
      }),
    )
  }

  /** What a name means from here on. The names that the language itself gives keep their meaning. */
  assign(name: string, value: string): void {
    if (!name.startsWith("__")) this.known.set(name, value)
  }

  of(tokens: readonly Token[]): string {
    if (tokens.length === 0 || tokens.length > LONGEST_EXPRESSION) return UNKNOWN
    if (tokens.length === 1) return this.#term(tokens)
    const choices = split(tokens, "or", "||", "??")
    if (choices.length > 1)
      return choices.map((choice) => this.of(choice)).find((value) => value !== UNKNOWN) ?? UNKNOWN
    if (tokens.some(({ text }) => text === "if" || text === "?")) return UNKNOWN
    const pieces = split(tokens, this.language === "php" ? "." : "+")
    if (pieces.length > 1) return bounded(pieces.map((piece) => this.of(piece)).join(""))
    const parts = split(tokens, "/")
    if (parts.length > 1) return bounded(joined(parts.map((part) => this.of(part))))
    const [format = [], values] = split(tokens, "%")
    return values ? this.of(format).replace(/%(\(\w+\))?[\d.]*[a-z]/g, UNKNOWN) : this.#term(tokens)
  }

  /** The tokens before `.name`, `->name` or `::name`. */
  receiverOf(tokens: readonly Token[]): readonly Token[] | undefined {
    const link = tokens.at(-2)?.text
    const isMember =
      link === "->" || link === "::" || link === "?." || (link === "." && this.language !== "php")
    return isMember ? tokens.slice(0, -2) : undefined
  }

  #term(tokens: readonly Token[]): string {
    const last = tokens.at(-1)
    const before = tokens.slice(0, -1)
    if (last?.kind === "string")
      return bounded(
        tokens.map((token) => (token.kind === "string" ? this.#string(token) : UNKNOWN)).join(""),
      )
    if (last?.kind === "name") return this.#name(last.text, this.receiverOf(tokens), tokens.length)
    if (last?.text === "[") return this.#element(before, last.items)
    if (last?.text !== "(") return UNKNOWN
    if (before.length === 0) return this.of(last.items)
    const args = last.items.length ? split(last.items, ",").filter((arg) => arg.length) : []
    return bounded(
      this.#call(
        before.at(-1)?.text ?? "",
        this.receiverOf(before) ?? [],
        args.map((arg) => this.of(arg)),
      ),
    )
  }

  #string(token: Token): string {
    const { opening, hole } = INTERPOLATIONS[this.language]
    const content = contentOf(token)
    if (!opening.test(token.text)) return content
    return content.replace(hole, (_, code?: string, bare?: string) =>
      this.of(tokenize(code ?? bare ?? "", this.language)),
    )
  }

  #name(name: string, receiver: readonly Token[] | undefined, length: number): string {
    if (!receiver) return (length === 1 ? this.known.get(name) : undefined) ?? UNKNOWN
    const owner = receiver.at(-1)?.text ?? ""
    if (ENVIRONMENT.test(owner)) return this.#environment(name)
    if (owner === "meta") return this.known.get(name === "dirname" ? "__dirname" : "__filename") ?? UNKNOWN
    if (name === "parent") return folderOf(this.of(receiver))
    if (UNCHANGED.test(name)) return this.of(receiver)
    return (
      this.known.get(`.${name}`) ??
      (/^[A-Z]/.test(name) || /conf|settings/i.test(owner) ? this.known.get(name) : undefined) ??
      UNKNOWN
    )
  }

  #element(list: readonly Token[], index: readonly Token[]): string {
    const name = list.at(-1)?.text ?? ""
    const position = Number(index[0]?.text)
    if (/^\$?argv$/i.test(name))
      return this.surroundings.args?.[position - FIRST_ARGUMENT[this.language]] ?? UNKNOWN
    if (ENVIRONMENT.test(name)) return this.#environment(this.of(index))
    if (name === "parents" && position < 10)
      return `${this.of(list.slice(0, -2))}${"/..".repeat(position + 1)}`
    return this.known.get(`.${this.of(index)}`) ?? UNKNOWN
  }

  #environment(name: string, fallback = UNKNOWN): string {
    const { variables } = this.surroundings
    return Object.hasOwn(variables, name) ? (variables[name] ?? fallback) : fallback
  }

  #call(name: string, receiver: readonly Token[], args: readonly string[]): string {
    const [first = UNKNOWN, second] = args
    const self = (): string => this.of(receiver)
    if (name === "getenv" || ENVIRONMENT.test(receiver.at(-1)?.text ?? ""))
      return this.#environment(first, second)
    if (UNCHANGED.test(name) || (name === "resolve" && args.length === 0))
      return args.length && name !== "strip" ? first : self()
    if (/^(join|resolve|Path|PurePath|Pathname)$/.test(name))
      return args.length && receiver.at(-1)?.kind !== "string" ? joined(args) : UNKNOWN
    if (name === "joinpath") return joined([self(), ...args])
    if (name === "expand_path") return second ? `${second}/${first}` : first
    if (name === "URL") return second ? `${folderOf(second)}/${first}` : first
    if (name === "dirname") return folderOf(first)
    if (name === "with_name") return `${folderOf(self())}/${first}`
    if (name === "with_suffix") return `${folderOf(self())}/${basename(self(), extname(self()))}${first}`
    if (name === "format") return self().replace(/\{[^{}]*\}/g, UNKNOWN)
    if (name === "sprintf" || name === "strftime")
      return first.includes("/") || /\.[a-z]+$/.test(first) ? first.replace(/%[\d.]*\w/g, UNKNOWN) : UNKNOWN
    if (name === "cwd" || name === "getcwd") return "."
    return name === "home" || name === "homedir" ? this.#environment("HOME") : UNKNOWN
  }
}
