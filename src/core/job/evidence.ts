import { own } from "../names.ts"
import type { JobPlan } from "../plan/job.ts"
import type { Redact } from "../redaction.ts"
import { shortened } from "../words.ts"
import { cursorFault, laterCursor } from "./cursor.ts"
import type { Counts } from "./run.ts"

export type ReportLine =
  | { readonly kind: "count"; readonly name: string; readonly value: number }
  | { readonly kind: "cursor" | "version" | "skipped" | "note"; readonly text: string }
  | { readonly kind: "answered" | "placeholder" }
  /** Something that keeps the run from being proven, as a clause. */
  | { readonly kind: "fault"; readonly text: string }

/** All that a run's work has said of itself. */
export interface Evidence {
  readonly counts: Counts
  readonly cursor?: string
  readonly version?: string
  /** Set by an `answered` line alone. */
  readonly answered?: boolean
  readonly placeholder?: boolean
  readonly skipped?: string
  readonly notes: readonly string[]
  readonly faults: readonly string[]
}

export const NO_EVIDENCE: Evidence = { counts: {}, notes: [], faults: [] }

const REPORT_FORMS =
  "count NAME NUMBER, cursor VALUE, version VALUE, answered, placeholder, skipped REASON or note TEXT"
const MOST_COUNTS = 100
const MOST_REMARKS = 20
const LONGEST_REMARK = 1000
const LONGEST_VALUE = 8192

/** A plain decimal number, or one grouped in threes such as 1,234,567. */
export function parseCount(written: string): number | undefined {
  const plain = /^-?[1-9]\d{0,2}([,_' ]\d{3})+(\.\d+)?$/.test(written)
    ? written.replace(/[,_' ]/g, "")
    : written
  return /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(plain) && Number.isFinite(Number(plain))
    ? Number(plain)
    : undefined
}

/** Undefined for text that is not a report line. */
export function parseReportLine(line: string): ReportLine | undefined {
  const [, word = "", text = ""] = /^(\S+)\s*(.*)$/s.exec(line.trim()) ?? []
  const kind = word.toLowerCase()
  switch (kind) {
    case "count": {
      const [, name, number = ""] = /^(\S{1,100})\s+(\S+)$/.exec(text) ?? []
      const value = parseCount(number)
      return name === undefined || value === undefined ? undefined : { kind, name, value }
    }
    case "cursor":
    case "version":
      return text && text.length <= LONGEST_VALUE && !/[\n\0]/.test(text) ? { kind, text } : undefined
    case "skipped":
      return { kind, text: text || "no reason given" }
    case "note":
      return { kind, text }
    case "answered":
    case "placeholder":
      return text ? undefined : { kind }
    default:
      return undefined
  }
}

function malformedLine(line: string): string {
  return `the report line "${shortened(line.trim(), 200)}" is not one of ${REPORT_FORMS}`
}

/** For the report file, where every line must be one. */
export function readReportLine(line: string): ReportLine {
  return parseReportLine(line) ?? { kind: "fault", text: malformedLine(line) }
}

function withRemark(remarks: readonly string[], text: string): readonly string[] {
  return remarks.length < MOST_REMARKS && !remarks.includes(text) ? [...remarks, text] : remarks
}

export function withLine(job: JobPlan, evidence: Evidence, line: ReportLine): Evidence {
  const fault = (text: string): Evidence => ({ ...evidence, faults: withRemark(evidence.faults, text) })
  switch (line.kind) {
    case "count": {
      const earlier = own(evidence.counts, line.name)
      if (earlier === undefined && Object.keys(evidence.counts).length >= MOST_COUNTS) {
        return fault(`it reported more than the limit of ${MOST_COUNTS} different counts`)
      }
      const carried = own(job.counts, line.name)?.take === "sum" ? (earlier ?? 0) : 0
      return { ...evidence, counts: { ...evidence.counts, [line.name]: carried + line.value } }
    }
    case "cursor": {
      if (!job.cursor) return { ...evidence, cursor: line.text }
      const problem = cursorFault(job.cursor.order, line.text)
      return problem
        ? fault(problem)
        : { ...evidence, cursor: laterCursor(job.cursor.order, evidence.cursor, line.text) }
    }
    case "version":
      // What was read before the change may not be trusted after it, so neither version can carry the cursor.
      return evidence.version !== undefined && evidence.version !== line.text
        ? fault(`the version changed from ${evidence.version} to ${line.text} during the run`)
        : { ...evidence, version: line.text }
    case "skipped":
      return { ...evidence, skipped: line.text }
    case "note":
      return { ...evidence, notes: withRemark(evidence.notes, line.text) }
    case "fault":
      return fault(line.text)
    case "answered":
    case "placeholder":
      return { ...evidence, [line.kind]: true }
  }
}

/** Makes the job's free text fit to be stored. The cursor and version must stay exact. */
export function fitToStore(evidence: Evidence, redact: Redact): Evidence {
  const clean = (text: string): string => shortened(redact(text), LONGEST_REMARK)
  const { skipped, notes, faults } = evidence
  return {
    ...evidence,
    skipped: skipped && clean(skipped),
    notes: notes.map(clean),
    faults: faults.map(clean),
  }
}
