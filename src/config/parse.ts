import {
  type Document,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml"
import { messageOf, StopgapError } from "../core/errors.ts"
import type { Plan } from "../core/plan/plan.ts"
import { credentialsIn, redactor } from "../core/redaction.ts"
import { counted } from "../core/words.ts"
import type { KeyPath } from "./problem.ts"
import { type Origin, toPlan } from "./to-plan.ts"

const MOST_PROBLEMS_SHOWN = 10
/** Bounds how far aliases may multiply a document. */
const MOST_ALIASES = 100_000

/** YAML reads `1.10` and `007` as numbers. They may be ids, so whatever would not print back the same stays text. */
function keepNumbersAsWritten(document: Document): void {
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "number" && node.source && String(node.value) !== node.source)
        node.value = node.source
    },
  })
}

/** Where the deepest part of `path` that exists was written. */
function offsetOf(node: unknown, [step, ...rest]: KeyPath): number | undefined {
  if (step === undefined) return undefined
  if (isSeq<Node>(node))
    return offsetOf(node.items[Number(step)], rest) ?? node.items[Number(step)]?.range?.[0]
  if (!isMap<Node>(node)) return undefined
  const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
  return offsetOf(pair?.value, rest) ?? pair?.key.range?.[0]
}

function refusal(lines: readonly string[], text = ""): StopgapError {
  const more = lines.length - MOST_PROBLEMS_SHOWN
  const shown = [
    ...lines.slice(0, MOST_PROBLEMS_SHOWN),
    ...(more > 0 ? [`And ${counted(more, "more problem")}.`] : []),
  ]
  return new StopgapError(redactor(credentialsIn(text))(shown.join("\n")))
}

const SYNTAX_HINTS: Readonly<Record<string, string>> = {
  BAD_ALIAS: " A value that starts with * needs quotes.",
  BAD_DQ_ESCAPE: " Put a regular expression in 'single quotes'.",
  BAD_SCALAR_START: " Put the value in quotes.",
  BLOCK_AS_IMPLICIT_KEY: ' Check the indentation, and quote a value that holds ": ".',
  MULTIPLE_DOCS: " Remove this --- line.",
  TAB_AS_INDENT: " Indent with spaces.",
}

function syntaxProblem({ code, message, pos: [offset] }: YAMLError, text: string): string {
  if (text.startsWith("${", offset - 1)) return 'Inside { } or [ ], a variable needs quotes: "${NAME}".'
  const hint = SYNTAX_HINTS[/alias/i.test(message) ? "BAD_ALIAS" : code] ?? ""
  return `${message.replace(/; please use .*/, "")}.${hint}`
}

/** Throws every problem at once, each with its file and line. */
export function planFromYaml(text: string, origin: Origin & { readonly file: string }): Plan {
  const lineCounter = new LineCounter()
  // The library's own check for repeated keys takes quadratic time.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
    lineCounter,
    prettyErrors: false,
    merge: true,
    uniqueKeys: false,
  })
  const at = (offset: number | undefined, message: string): string =>
    `${origin.file}:${lineCounter.linePos(offset ?? 0).line || 1}: ${message}`

  const [syntax] = document.errors
  if (syntax) throw refusal([at(syntax.pos[0], syntaxProblem(syntax, text))], text)
  keepNumbersAsWritten(document)
  const misplaced = misplacedNodes(document).map(({ node, message }) => at(node.range?.[0], message))
  if (misplaced.length) throw refusal(misplaced, text)

  let input: unknown
  try {
    input = document.toJS({ maxAliasCount: MOST_ALIASES }) ?? {}
  } catch (error) {
    throw refusal([at(0, messageOf(error))], text)
  }
  const result = toPlan(input, origin)
  if ("plan" in result) return result.plan
  throw refusal(
    result.problems.map(({ path, message }) => at(offsetOf(document.contents, path), message)),
    text,
  )
}

/** Repeated keys, and unquoted cron lines, which YAML takes for an alias when they start with a star. */
function misplacedNodes(document: Document): { node: Node; message: string }[] {
  const found: { node: Node; message: string }[] = []
  const anchors = new Set<string | undefined>()
  visit(document, {
    Node(_, node) {
      anchors.add(node.anchor)
      if (!isMap<Node>(node)) return
      const seen = new Set<string>()
      for (const { key } of node.items) {
        if (seen.size === seen.add(String(key)).size)
          found.push({ node: key, message: `"${key}" appears twice. Keep one.` })
      }
    },
    Alias(_, node) {
      if (!anchors.has(node.source))
        found.push({ node, message: `*${node.source} names no anchor.${SYNTAX_HINTS.BAD_ALIAS}` })
    },
  })
  return found
}

/** The same for a config given as an object: by the library, or made from command-line flags. */
export function planFromObject(input: unknown, origin: Origin): Plan {
  const result = toPlan(input, origin)
  if ("plan" in result) return result.plan
  throw refusal(result.problems.map(({ message }) => message))
}
