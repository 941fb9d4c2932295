import { StopgapError } from "../core/errors.ts"
import type { Cursor } from "../core/job/cursor.ts"
import { parseReportLine, type ReportLine, readReportLine } from "../core/job/evidence.ts"
import { shortened } from "../core/words.ts"
import type { StepContext } from "../run/step.ts"
import type { Run, RunCursor, RunInfo } from "./run.ts"

/** A Date, or a number that is not a safe integer, has already lost digits that the source may have had. */
function exactText(value: unknown): string | undefined {
  const isExact = typeof value === "string" || typeof value === "bigint" || Number.isSafeInteger(value)
  return isExact ? String(value) : undefined
}

const quoted = (value: unknown): string => JSON.stringify(shortened(String(value), 200))

function cursorLine(value: unknown): ReportLine {
  const line = parseReportLine(`cursor ${exactText(value) ?? ""}`)
  if (line?.kind === "cursor" && line.text === String(value)) return line
  return {
    kind: "fault",
    text: `the cursor ${quoted(value)} is neither a safe integer nor one line of text with no space around it`,
  }
}

async function cursorUnder(context: StepContext, version: unknown): Promise<Cursor> {
  const line = parseReportLine(`version ${exactText(version) ?? ""}`)
  if (line?.kind !== "version")
    throw new StopgapError(`The version ${quoted(version)} is neither an integer nor one line of text.`)
  const cursor = await context.openCursor(line.text)
  context.signal.throwIfAborted()
  if (cursor) return cursor
  throw new StopgapError(`The cursor was not stored under version ${line.text}, so this run must stop.`)
}

async function openCursor(context: StepContext, source: { version?: unknown } = {}): Promise<RunCursor> {
  const { job, report } = context
  if (!job.cursor) {
    throw new StopgapError(
      `The job "${job.name}" has no cursor.`,
      'Give it one in the config, such as cursor: { order: "integer" }.',
    )
  }
  // A version that came back undefined must not pass for a source that has none.
  const { value, version } = "version" in source ? await cursorUnder(context, source.version) : context.cursor
  return { value, version, advance: (to) => report(cursorLine(to)) }
}

export function infoOf({ runId, period, signal, listen }: StepContext): RunInfo {
  return { id: runId, period, signal, print: (line) => listen("stdout", Buffer.from(`${line}\n`)) }
}

/** Each method is a report line, held to the rules of those that a script writes. */
export function handleOf(context: StepContext): Run {
  const say = (line: string): void => context.report(readReportLine(line))
  return {
    ...infoOf(context),
    cursor: (source) => openCursor(context, source),
    answered: () => say("answered"),
    count: (name, value) => say(`count ${name} ${value}`),
    placeholder: () => say("placeholder"),
    skip: (reason = "") => say(`skipped ${reason}`),
    note: (text) => say(`note ${text}`),
  }
}
