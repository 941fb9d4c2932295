import type { Finished, JobEvent } from "./job/event.ts"
import { type Evidence, type ReportLine, withLine } from "./job/evidence.ts"
import type { JobState, OpenRun, Pinged } from "./job/state.ts"
import type { JobPlan } from "./plan/job.ts"

export const UUID: RegExp = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i
/** Healthchecks' own, from Django's DATA_UPLOAD_MAX_MEMORY_SIZE. */
export const LARGEST_PING_BYTES = 2_621_440

/** A ping, as the event that it would be if it were a finish, and no start had come before it. */
export interface PingReport {
  readonly event: Finished
  /** Whether its sender named the run. */
  readonly hasRunId: boolean
}

/** A run id that a sender chose is a UUID. Stopgap's own have no hyphen. */
function awaitsUnnamedFinish({ start, holder, pinged }: OpenRun): boolean {
  return holder === undefined && pinged?.endedBy === undefined && !start.id.includes("-")
}

/** The open run that a ping speaks of: the one that it names, or else the newest that has neither name nor finish. */
export function runEndedBy({ event, hasRunId }: PingReport, { open = [] }: JobState): OpenRun | undefined {
  const named = open.find(
    ({ start, pinged }) => start.id === event.run.id || pinged?.endedBy === event.run.id,
  )
  if (named || hasRunId) return named
  return open.findLast((run) => awaitsUnnamedFinish(run) && run.start.startedAt <= event.finishedAt)
}

function* linesOf(evidence: Evidence): Generator<ReportLine> {
  for (const [name, value] of Object.entries(evidence.counts)) yield { kind: "count", name, value }
  for (const kind of ["cursor", "version", "skipped"] as const) {
    const text = evidence[kind]
    if (text !== undefined) yield { kind, text }
  }
  for (const kind of ["answered", "placeholder"] as const) if (evidence[kind]) yield { kind }
  for (const text of evidence.notes) yield { kind: "note", text }
  for (const text of evidence.faults) yield { kind: "fault", text }
}

/** The ping's evidence, read on from where the run's earlier pings left off. */
function evidenceSoFar(job: JobPlan, { work }: Finished, run: OpenRun | undefined): Evidence {
  const earlier = run?.pinged?.evidence
  if (!earlier) return work.evidence
  return [...linesOf(work.evidence)].reduce((evidence, line) => withLine(job, evidence, line), earlier)
}

function pingedEvent(run: OpenRun | undefined, pinged: Pinged): JobEvent {
  return run ? { kind: "pinged", runId: run.start.id, pinged } : { kind: "seen" }
}

/** Keeps what a start or a note says with its run, until the finish comes. */
export function interimOf(job: JobPlan, report: PingReport, state: JobState): JobEvent {
  const run = runEndedBy(report, state)
  return pingedEvent(run, { evidence: evidenceSoFar(job, report.event, run) })
}

/** Keeps a run for the finish that waits for its audit, so that no later ping is taken for that run's. */
export function reservationOf(report: PingReport, state: JobState): JobEvent {
  return pingedEvent(runEndedBy(report, state), { endedBy: report.event.run.id })
}

/** The report with its run named, so that it means the same run after that has been closed. */
export function pinnedReport(report: PingReport, state: JobState): PingReport {
  const run = runEndedBy(report, state)?.start
  return run ? { event: { ...report.event, run }, hasRunId: true } : report
}

export function finishOf(job: JobPlan, report: PingReport, state: JobState): Finished {
  const { event } = report
  const run = runEndedBy(report, state)
  if (!run) return event
  const work = { ...event.work, startedAt: run.start.startedAt, evidence: evidenceSoFar(job, event, run) }
  return { ...event, run: run.start, work }
}
