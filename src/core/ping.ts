import type { Finished } from "./job/event.ts"
import type { JobState, OpenRun } from "./job/state.ts"

export const UUID: RegExp = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i
/** Healthchecks' own, from Django's DATA_UPLOAD_MAX_MEMORY_SIZE. */
export const LARGEST_PING_BYTES = 2_621_440

/** A finish ping, as the event that it would be if no start had come before it. */
export interface PingReport {
  readonly event: Finished
  /** Whether its sender named the run. */
  readonly hasRunId: boolean
}

/** A run id that a sender chose is a UUID. Stopgap's own have no hyphen. */
function isUnnamedPing({ start, holder }: OpenRun): boolean {
  return holder === undefined && !start.id.includes("-")
}

/** The open run that a finish ping ends: the one that it names, or else the newest that has no name. */
export function runEndedBy({ event, hasRunId }: PingReport, { open = [] }: JobState): OpenRun | undefined {
  const named = open.find(({ start }) => start.id === event.run.id)
  if (named || hasRunId) return named
  return open.findLast((run) => isUnnamedPing(run) && run.start.startedAt <= event.finishedAt)
}

export function finishOf(report: PingReport, state: JobState): Finished {
  const { event } = report
  const start = runEndedBy(report, state)?.start
  return start ? { ...event, run: start, work: { ...event.work, startedAt: start.startedAt } } : event
}
