import { describeEnding, succeeded } from "../ending.ts"
import { own } from "../names.ts"
import type { JobPlan } from "../plan/job.ts"
import { type Breach, judgeVolume, NO_BASELINE } from "../volume.ts"
import { figure } from "../words.ts"
import { backwardsFault, isMismatch, mismatchReason } from "./cursor.ts"
import type { Outcome } from "./run.ts"
import { type JobState, versionOf, type Work } from "./state.ts"

export interface Verdict {
  readonly outcome: Exclude<Outcome, "running" | "lost">
  readonly reason?: string
}

export function countBreach(job: JobPlan, state: JobState, name: string, value: number): Breach | undefined {
  const baseline = own(state.baselines ?? {}, name) ?? NO_BASELINE
  const isFlow = job.cursor !== undefined || baseline.accepted.includes(0)
  return judgeVolume(own(job.counts, name) ?? {}, baseline, value, isFlow)
}

function countFaults(job: JobPlan, state: JobState, { evidence }: Work): string[] {
  return Object.entries(job.counts).flatMap(([name, { fromLog }]) => {
    const value = own(evidence.counts, name)
    if (value === undefined) {
      return [`the count ${name} never came${fromLog ? `, as no line matched /${fromLog}/` : ""}`]
    }
    const breach = countBreach(job, state, name, value)
    return breach?.declared ? [`the count ${name} is ${figure(value)}, ${breach.because}`] : []
  })
}

function cursorFaults({ cursor: rule }: JobPlan, { cursor }: JobState, { evidence }: Work): string[] {
  if (!rule || evidence.cursor === undefined) return []
  const fault = backwardsFault(rule.order, cursor?.value, evidence.cursor)
  return fault ? [fault] : []
}

/** Judges work by what it said of itself. `ok` here still has the datasets' audit and the sync ahead of it. */
export function judgeWork(job: JobPlan, state: JobState, work: Work): Verdict {
  const { ending, evidence } = work
  if (job.cursor && isMismatch(state.cursor, versionOf(work))) {
    return { outcome: "blocked", reason: mismatchReason(state.cursor, versionOf(work)) }
  }
  if (!succeeded(ending)) return { outcome: "failed", reason: describeEnding(ending) }
  if (job.cursor && state.cursor?.blocked && versionOf(work) === undefined) {
    return { outcome: "blocked", reason: mismatchReason(state.cursor, state.cursor.blocked.version) }
  }
  if (evidence.skipped && evidence.faults.length === 0)
    return { outcome: "skipped", reason: evidence.skipped }
  const faults = evidence.faults.length
    ? evidence.faults
    : [...countFaults(job, state, work), ...cursorFaults(job, state, work)]
  return faults.length ? { outcome: "unproven", reason: faults.join("; ") } : { outcome: "ok" }
}
