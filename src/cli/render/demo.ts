import type { Scene, Verdict } from "../../demo/story.ts"
import type { FindingView } from "../../watch/views.ts"
import { section } from "./status.ts"
import { table } from "./table.ts"

const GOOD = ["ok", "delivered", "retired", "closed"]
const CODE_WIDTH = "broken-reference".length
const INDENT = "    "
const WIDEST = 100
const NARROWEST = 40

/** Broken at spaces. A word that is longer than `width` has a line to itself. */
function wrapped(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g")) ?? [""]
}

function lineWidth(): number {
  return Math.max(NARROWEST, Math.min(process.stdout.columns || WIDEST, WIDEST))
}

function verdictLines(verdicts: readonly Verdict[]): string[] {
  const room = lineWidth() - `${INDENT}  `.length - CODE_WIDTH
  const rows = verdicts.flatMap(({ code, sentence }) =>
    wrapped(sentence, room).map((line, index) => [
      {
        text: (index ? "" : code).padEnd(CODE_WIDTH),
        tone: GOOD.includes(code) ? "good" : "warning",
      } as const,
      line,
    ]),
  )
  return table(rows, { indent: INDENT })
}

function sceneLines({ happening, verdicts }: Scene): string[] {
  return [`  ${happening}`, ...verdictLines(verdicts)]
}

/** What happened in each example, and beneath it what Stopgap said. */
export function storyLines(scenes: readonly Scene[]): string[] {
  const examples = [...new Set(scenes.map(({ example }) => example))]
  return [
    "A month of the examples, really run against a clock that skips ahead.",
    "Beneath each event is what Stopgap said of it.",
    ...examples.flatMap((example) =>
      section(`examples/${example}`, scenes.filter((scene) => scene.example === example).flatMap(sceneLines)),
    ),
  ]
}

/** The story has told most of them, so they are only named. */
export function openLines(findings: readonly FindingView[]): string[] {
  const subjectsOf = (code: string): string[] =>
    findings.filter((finding) => finding.code === code).map(({ subject }) => subject)
  const codes = [...new Set(findings.map(({ code }) => code))].sort()
  const verdicts = codes.map((code) => ({ code, sentence: subjectsOf(code).join(", ") }))
  return section("Open now", verdictLines(verdicts))
}
