import { type Ending, succeeded } from "../core/ending.ts"
import { explain } from "../core/errors.ts"
import { newId } from "../core/ids.ts"
import type { Applied } from "../core/job/event.ts"
import { NO_EVIDENCE } from "../core/job/evidence.ts"
import { type Passage, waitsFor } from "../core/job/gate.ts"
import type { RunStart } from "../core/job/run.ts"
import { heldRun } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Instant } from "../core/time.ts"
import { ownIdentity } from "../host/identity.ts"
import type { HostLock } from "../host/lock.ts"
import { hostName } from "../host/machine.ts"
import { captureCommand } from "../host/shell.ts"
import { abandonedRuns, LEASE } from "../ledger/abandoned.ts"
import { jobEnvironment } from "./job-environment.ts"
import { needsStoredState, type Recorder, StateUnavailable } from "./recorder.ts"
import type { Performed, RunRequest } from "./request.ts"
import type { Steps } from "./step.ts"

/** What stays the same through all that one request does. */
export interface Occasion {
  readonly job: JobPlan
  readonly steps: Steps
  readonly request: RunRequest
  readonly recorder: Recorder
  readonly lock?: HostLock
}

/** A run that is on record as started, and holds the job. */
export interface Admitted {
  readonly start: RunStart
  readonly passage: Passage
  /** The cursor's version, where the config gives it. */
  readonly version?: string
}

export type Admission = Admitted | { readonly ended: Performed } | { readonly heldSince: Instant }

/** A command that only names a version has no business taking longer. */
const VERSION_TIMEOUT = 60_000

export function newStart({ project }: Recorder, { origin }: RunRequest): RunStart {
  const startedAt = project.clock()
  return { ...origin, id: newId(startedAt), startedAt }
}

interface DeclaredVersion {
  readonly version?: string
  readonly failure?: Ending
}

/** A SQLite store has one machine, whose name may change from run to run, as a container's does. */
export function sharingHost({ project }: Recorder): string | undefined {
  return project.store.kind === "postgres" ? hostName() : undefined
}

async function declaredVersion({ job, request, recorder: { project } }: Occasion): Promise<DeclaredVersion> {
  if (!job.cursor?.versionFrom) return { version: job.cursor?.version }
  const { ending, stdout, problem } = await captureCommand(job.cursor.versionFrom, {
    cwd: project.plan.dir,
    env: jobEnvironment({ project, job, runId: "", cursor: {} }),
    timeout: job.timeout ?? VERSION_TIMEOUT,
    signal: request.signal,
  })
  const version = stdout.trim()
  if (succeeded(ending) && version) return { version }
  return {
    failure: {
      kind: "threw",
      cause: project.secrets.redactor()(`version_from ${problem ?? "printed nothing"}`),
    },
  }
}

/** Records a run whose work never began. */
async function failAtOnce({ recorder }: Occasion, run: RunStart, ending: Ending): Promise<Performed> {
  const work = { startedAt: run.startedAt, ending, evidence: NO_EVIDENCE }
  const applied = await recorder.record({ kind: "finished", run, work, finishedAt: recorder.project.clock() })
  return { run: applied.run, ending }
}

async function recordStart(occasion: Occasion, run: RunStart, version: string | undefined): Promise<Applied> {
  const { job, steps, request, recorder, lock } = occasion
  const holder = { wrapper: ownIdentity(), lockFile: lock?.file, leaseUntil: run.startedAt + LEASE }
  const gate = { force: request.force, canSync: steps.sync !== undefined, host: sharingHost(recorder) }
  const applied = await recorder.record({ kind: "started", run, holder, gate, claim: request.claim, version })
  if (applied.refused !== "busy") return applied

  const lost = abandonedRuns(recorder.project, job, applied.state)
  for (const event of lost) await recorder.record(event)
  return lost.length > 0 ? recordStart(occasion, run, version) : applied
}

/** Takes a request through the gate. */
export async function admit(occasion: Occasion): Promise<Admission> {
  const { job, recorder, request } = occasion
  const { version, failure } = await declaredVersion(occasion).catch(
    (error): DeclaredVersion => ({ failure: { kind: "unstartable", code: 126, cause: explain(error) } }),
  )
  const start = newStart(recorder, request)
  const { state, run, passage, refused } = await recordStart(occasion, start, version)

  // Only the store can say whose slot it is. It stays due, and is started once the store is back.
  if (recorder.trouble && request.claim) return { ended: {} }
  if (recorder.trouble && needsStoredState(job)) {
    await failAtOnce(occasion, start, { kind: "unstartable", code: 126, cause: "the store was out of reach" })
    throw new StateUnavailable(
      `${job.name} was not run, because it needs its stored ${job.cursor ? "cursor" : "period"}.`,
    )
  }
  if (refused === "busy") return { heldSince: heldRun(state)?.start.startedAt ?? start.startedAt }
  if (!passage || run?.outcome !== "running") return { ended: { run } }
  return failure ? { ended: await failAtOnce(occasion, start, failure) } : { start, passage, version }
}

export function shouldWait({ job, request, recorder }: Occasion, heldSince: Instant): boolean {
  return !request.signal?.aborted && waitsFor(job, heldSince, recorder.project.clock())
}
