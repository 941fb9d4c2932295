import type { CodeLanguage } from "../languages.ts"

/** A string keeps its prefix and quotes. A group is a pair of brackets, and its text is the opening one. */
export interface Token {
  readonly kind: "string" | "name" | "mark" | "group"
  readonly text: string
  readonly offset: number
  readonly items: readonly Token[]
}

const DEEPEST_GROUP = 40
const NONE: readonly Token[] = []
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" }

const ONE_LINE = /"(?:\\[\s\S]|[^"\\\n])*"?|'(?:\\[\s\S]|[^'\\\n])*'?/.source
const MANY_LINES = /"(?:\\[\s\S]|[^"\\])*"?|'(?:\\[\s\S]|[^'\\])*'?/.source
const BACKTICKS = /`(?:\\[\s\S]|[^`\\])*`?/.source
const TRIPLE = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)/.source
const HEREDOC = /<<[<~-]['"]?(?<end>[A-Z_]+)\b[\s\S]*?(?:\n\s*\k<end>\b|$)/.source
const SLASH_COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/.source
const PATTERN_LITERAL = /\/(?<=[(,=:~] ?\/)(?:\\.|[^/\\\n]){1,300}\//.source
const NAME = /[$@]*[\p{L}\d_]+|\$/u.source
const MARK = /[=!<>+.*-]==?|=>|->|::|\|\||\?\?|\?\.|\S|\n/.source

const lexer = (ignored: string, strings: string): RegExp =>
  new RegExp(`(${ignored})|(${strings})|(${NAME})|${MARK}`, "gu")

const LEXERS: Readonly<Record<CodeLanguage, RegExp>> = {
  python: lexer("#.*|\\\\\\n", `[rbfRBF]{0,2}(?:${TRIPLE}|${ONE_LINE})`),
  javascript: lexer(`${SLASH_COMMENT}|${PATTERN_LITERAL}`, `${ONE_LINE}|${BACKTICKS}`),
  php: lexer(`${SLASH_COMMENT}|#.*|\\?>[\\s\\S]*?(?:<\\?(?:php|=)|$)`, `${MANY_LINES}|${HEREDOC}`),
  ruby: lexer(`#.*|${PATTERN_LITERAL}`, `${ONE_LINE}|${BACKTICKS}|${HEREDOC}`),
}

/** Enough structure to find calls and assignments: comments are gone, and brackets nest. It accepts any text. */
export function tokenize(code: string, language: CodeLanguage): Token[] {
  const top: Token[] = []
  const open: { closer: string; items: Token[] }[] = []
  for (const match of code.matchAll(LEXERS[language])) {
    const [text, ignored, string] = match
    const inner = open.at(-1)
    if (ignored || (text === "\n" && inner && inner.closer !== "}")) continue
    const siblings = inner?.items ?? top
    const closer = text.length === 1 && CLOSERS[text]
    if (text === inner?.closer) open.pop()
    else if (closer && open.length < DEEPEST_GROUP) {
      const items: Token[] = []
      siblings.push({ kind: "group", text, offset: match.index, items })
      open.push({ closer, items })
    } else
      siblings.push({
        kind: string ? "string" : match.at(-1) ? "name" : "mark",
        text,
        offset: match.index,
        items: NONE,
      })
  }
  return top
}

export function split(tokens: readonly Token[], ...separators: readonly string[]): Token[][] {
  const parts: Token[][] = [[]]
  for (const token of tokens) {
    if (separators.includes(token.text)) parts.push([])
    else parts.at(-1)?.push(token)
  }
  return parts
}

/** The text between a string's quotes. */
export function contentOf({ text }: Token): string {
  if (text.startsWith("<<")) return text.slice(text.indexOf("\n"), text.lastIndexOf("\n"))
  const [opening = "", quote = ""] = /^\w*("""|'''|.)/.exec(text) ?? []
  return text.slice(opening.length, text.endsWith(quote) ? -quote.length : undefined)
}
