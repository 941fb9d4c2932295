import { uptime } from "node:os"
import { spellMoment } from "../core/calendar.ts"
import { type Due, dueNow, type Machine } from "../core/job/due.ts"
import type { Claim } from "../core/job/event.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Gap } from "../core/schedule/slots.ts"
import { SECOND } from "../core/time.ts"
import { figure } from "../core/words.ts"
import { hostName } from "../host/machine.ts"
import { originHere } from "../host/origin.ts"
import { jobStates } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { stepsOf } from "../run/configured-steps.ts"
import type { RunRequest, RunResult } from "../run/request.ts"
import { runJob } from "../run/run-job.ts"
import type { Step } from "../run/step.ts"

/** A run that should start. Plain JSON, so that it can travel to another process or node. */
export interface DueRun extends Partial<Due> {
  readonly job: string
  /** The only machine that may run it. */
  readonly host?: string
  /** Who asked for it. Such a run has no claim. */
  readonly by?: string
  readonly force?: boolean
}

/** Takes due runs to wherever they start. */
export interface Dispatcher {
  /** Resolves once the run is handed over. Until its claim shows in the store, each sweep offers it again. */
  dispatch(run: DueRun): Promise<void>
  close(): Promise<void>
}

export function thisMachine(clock: Project["clock"]): Machine {
  return { host: hostName(), bootedAt: clock() - uptime() * SECOND }
}

export function slotOf(claim: Claim | undefined): number {
  return claim && "slot" in claim ? claim.slot : 0
}

/** The run as the store has it now, since it may have waited, or been started elsewhere. Undefined if it is not due. */
export async function stillDue(project: Project, job: JobPlan, run: DueRun): Promise<DueRun | undefined> {
  if (!run.claim) return run
  const state = (await jobStates.get(project.store, job.name)) ?? {}
  // The clock of the node that found it due may be a little ahead.
  const due = dueNow(job, state, thisMachine(project.clock), Math.max(project.clock(), slotOf(run.claim)))
  return due && { job: job.name, ...due }
}

function noting({ from, to, slots }: Gap, job: JobPlan, work: Step): Step {
  const [first, last] = [from, to].map((slot) => spellMoment(slot, job.timezone))
  const text = `Caught up after a gap: this run stands for ${figure(slots)} slots, from ${first} to ${last}.`
  return (context) => {
    context.report({ kind: "note", text })
    return work(context)
  }
}

/** Runs it in this process. */
export function performDue(
  project: Project,
  job: JobPlan,
  { claim, gap, by, force }: DueRun,
  request: Pick<RunRequest, "signal" | "warn">,
): Promise<RunResult> {
  const origin = by === undefined ? originHere("stopgap") : { ...originHere("hand"), user: by }
  const steps = gap && { work: noting(gap, job, stepsOf(project.plan, job).work) }
  return runJob(project, job, { ...request, origin, claim, force, steps })
}
