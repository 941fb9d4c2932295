import { appendFileSync } from "node:fs"
import type { Command } from "commander"
import { StopgapError } from "../../core/errors.ts"
import { backwardsFault, cursorFault, isMismatch, mismatchReason } from "../../core/job/cursor.ts"
import { type ReportLine, readReportLine } from "../../core/job/evidence.ts"
import { EXIT_CODES } from "../../core/job/run.ts"
import type { CursorOrder } from "../../core/plan/job.ts"
import { asSentence } from "../../core/words.ts"
import { withExamples } from "../command.ts"
import { warn } from "../render/terminal.ts"

const { STOPGAP_REPORT, STOPGAP_CURSOR, STOPGAP_CURSOR_VERSION, STOPGAP_CURSOR_ORDER } = process.env
const order = STOPGAP_CURSOR_ORDER as CursorOrder | undefined

function faultOf(line: ReportLine): string | undefined {
  if (line.kind === "fault") return line.text
  if (line.kind !== "cursor" || !order) return undefined
  return cursorFault(order, line.text) ?? backwardsFault(order, STOPGAP_CURSOR || undefined, line.text)
}

/** The line is written whatever is wrong with it, so that a script which ignores our exit code is still caught. */
function report(words: readonly string[]): void {
  if (!STOPGAP_REPORT)
    throw new StopgapError("report works only inside a job.", "Start the job with `stopgap run`.")
  const text = words.join(" ").replace(/[\r\n]+/g, " ")
  appendFileSync(STOPGAP_REPORT, `${text}\n`)

  const line = readReportLine(text)
  const fault = faultOf(line)
  if (fault) throw new StopgapError(asSentence(fault))
  const stored = { version: STOPGAP_CURSOR_VERSION || undefined }
  if (line.kind === "version" && isMismatch(stored, line.text)) {
    warn(asSentence(`${mismatchReason(stored, line.text)}, so this run must stop`))
    process.exitCode = EXIT_CODES.blocked
  }
}

export default function define(command: Command): void {
  withExamples(
    command,
    "stopgap report count rows 124",
    'stopgap report version "$rules" || exit',
    "stopgap report cursor 1042",
  )
    .description("give evidence from inside a job")
    .argument(
      "<words...>",
      "count NAME NUMBER | cursor VALUE | version VALUE | answered | placeholder | skipped REASON | note TEXT",
    )
    .passThroughOptions()
    .action(report)
}
