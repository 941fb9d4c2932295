// What a ping says of a run, in the terms of the one commit path.
import { type Ending, SUCCESS } from "../core/ending.ts"
import { shortHash } from "../core/hash.ts"
import { newId } from "../core/ids.ts"
import type { Finished } from "../core/job/event.ts"
import { fitToStore, NO_EVIDENCE, parseReportLine, type ReportLine } from "../core/job/evidence.ts"
import type { RunStart } from "../core/job/run.ts"
import type { PingReport } from "../core/ping.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Redact } from "../core/redaction.ts"
import { type Instant, SECOND } from "../core/time.ts"
import type { WrapperNote } from "../core/wrapper-note.ts"
import { Capture } from "./capture.ts"
import { Transcript } from "./transcript.ts"

export interface Ping {
  readonly job: JobPlan
  /** How the run ended, unless this is its start or a note. */
  readonly says: "start" | "log" | Ending
  /** The sender's name for the run. */
  readonly rid?: string
  readonly body?: Buffer
  readonly notes?: readonly string[]
  readonly receivedAt: Instant
  readonly wrapper?: WrapperNote
  /** The job is made by this ping. */
  readonly isNewJob?: boolean
}

/** In lower case only: a body is often a program's whole output, where "Skipped 3 duplicates" is no skip. */
const REPORT_LINE = /^[ \t\uFEFF]*(?:count|cursor|version|answered|placeholder|skipped|note)\b.*/gm

export function startOf({ job, rid, receivedAt, wrapper }: Ping): RunStart {
  const startedAt = wrapper ? receivedAt - wrapper.age - wrapper.took : receivedAt
  // With the job in it, no sender can name another job's run.
  const id = rid ? `${rid.toLowerCase()}.${shortHash(job.name).slice(0, 8)}` : newId(startedAt)
  return { id, startedAt, trigger: "ping", user: wrapper?.user, host: wrapper?.host }
}

function* reportLinesIn(text: Buffer): Generator<ReportLine> {
  for (const [written] of text.toString().matchAll(REPORT_LINE)) {
    const line = parseReportLine(written)
    if (line) yield line
  }
}

/** A count that the wrapper has read from the output is not read, and added, again. */
function withoutLogRulesFor(job: JobPlan, lines: readonly ReportLine[]): JobPlan {
  const read = new Set(lines.map((line) => line.kind === "count" && line.name))
  const counts = Object.entries(job.counts).map(([name, rule]) => [
    name,
    read.has(name) ? { ...rule, fromLog: undefined } : rule,
  ])
  return { ...job, counts: Object.fromEntries(counts) }
}

function wrapperFaults(job: JobPlan, { unproven, isCut }: WrapperNote): string[] {
  const needsAll =
    job.failIf || Object.values(job.counts).some(({ fromLog, take }) => fromLog && take === "sum")
  const tooLong = "its output was too long to send whole; give fail_if or the count to `run --ping` as a flag"
  return [unproven, isCut && needsAll ? tooLong : undefined].filter((fault) => fault !== undefined)
}

function transcribe(
  { job, body = Buffer.alloc(0), notes = [], wrapper }: Ping,
  capture: Capture,
): Transcript {
  const lines = [...reportLinesIn(body.subarray(0, wrapper?.reportBytes))]
  const rules = wrapper ? withoutLogRulesFor(job, lines) : job
  const transcript = new Transcript(rules, capture)
  transcript.listen("stdout", body.subarray(wrapper?.reportBytes))
  transcript.flush()
  lines.forEach(transcript.report)
  for (const text of notes) transcript.report({ kind: "note", text })
  for (const text of wrapper ? wrapperFaults(rules, wrapper) : []) transcript.report({ kind: "fault", text })
  return transcript
}

function readBody(
  ping: Ping,
  redact: Redact,
): Pick<Finished["work"], "evidence" | "stdout"> & Pick<Finished, "output"> {
  if (!ping.body && !ping.notes && !ping.wrapper) return { evidence: NO_EVIDENCE }
  const capture = new Capture()
  const { evidence, stdout } = transcribe(ping, capture).close()
  return {
    evidence: fitToStore(evidence, redact),
    stdout: stdout && redact(stdout),
    output: capture.output(redact),
  }
}

export function reportOf(ping: Ping, said: Ending, redact: Redact): PingReport {
  const { job, rid, receivedAt, wrapper } = ping
  const run = startOf(ping)
  const { evidence, stdout, output } = readBody(ping, redact)
  const ending = wrapper?.unproven ? SUCCESS : "cause" in said ? { ...said, cause: redact(said.cause) } : said
  const work = { startedAt: run.startedAt, ending, evidence, stdout, declaredVersion: job.cursor?.version }
  const age = wrapper?.age ?? 0
  return {
    event: { kind: "finished", run, work, output, finishedAt: receivedAt - age, isLate: age > SECOND },
    hasRunId: rid !== undefined,
  }
}
