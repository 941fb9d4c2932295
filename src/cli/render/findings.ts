import type { FindingView } from "../../watch/views.ts"
import { table } from "./table.ts"

type Shown = FindingView & { readonly withAges?: string }

/** Each finding with its next step beneath it. */
export function findingBlocks(findings: readonly Shown[], indent = ""): string[] {
  const rows = findings.flatMap(({ code, subject, sentence, withAges, next }) => [
    [{ text: code, tone: "bad" as const }, { text: subject, tone: "strong" as const }, withAges ?? sentence],
    ["", "", { text: `→ ${next}`, tone: "quiet" as const }],
  ])
  return table(rows, { indent, widestCell: 100 })
}

/** One line each, for a pipe. A line depends on its own finding alone, so `diff` shows only what changed. */
export function findingLines(findings: readonly FindingView[]): string[] {
  return findings.flatMap(({ code, subject, sentence, next }) =>
    table([[code.padEnd(16), `${subject}: ${sentence} ${next}`]]),
  )
}
