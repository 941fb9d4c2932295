import { describeEnding, succeeded } from "../core/ending.ts"
import { explain } from "../core/errors.ts"
import type { Setback } from "../core/job/event.ts"
import { periodAt } from "../core/job/period.ts"
import type { Work } from "../core/job/state.ts"
import { judgeWork } from "../core/job/verdict.ts"
import { type Admitted, type Occasion, sharingHost } from "./admit.ts"
import { auditDatasets, prepareDatasetAudit } from "./audit.ts"
import { Capture } from "./capture.ts"
import { keepLease, type Lease } from "./lease.ts"
import { needsStoredState } from "./recorder.ts"
import type { Performed } from "./request.ts"
import { writeStamp } from "./stamp.ts"
import type { Step } from "./step.ts"
import { attemptWork, type RunContext, withRetries } from "./work.ts"

function contextOf(
  { job, recorder, request, lock }: Occasion,
  { start, version }: Admitted,
  workStartedAt: number,
  lease: Lease,
): RunContext {
  const period = periodAt(job, workStartedAt)
  const { cursor } = recorder.state
  return {
    project: recorder.project,
    isStoreAway: recorder.trouble !== undefined,
    job,
    runId: start.id,
    period: period && { id: period.id, isFinal: workStartedAt >= period.cutoff },
    cursor: { value: cursor?.value, version: cursor?.version ?? version },
    lock,
    relay: request.relay,
    signal: lease.signal,
    confirmHold: lease.confirm,
    async openCursor(version) {
      const { state, refused } = await recorder.record({ kind: "versioned", runId: start.id, version })
      return refused || state.cursor?.blocked ? undefined : { value: state.cursor?.value, version }
    },
  }
}

async function doWork(
  { job, steps, recorder }: Occasion,
  { start, version }: Admitted,
  context: RunContext,
  capture: Capture,
): Promise<Work> {
  await prepareDatasetAudit(recorder.project, job, start)
  return withRetries(
    context,
    async (number): Promise<Work> => ({
      ...(await attemptWork(steps.work, context, capture)),
      startedAt: start.startedAt,
      declaredVersion: version,
      host: sharingHost(recorder),
      attempts: number > 1 ? number : undefined,
    }),
    (work) => judgeWork(job, recorder.state, work).outcome === "blocked",
  )
}

/** Resolves to why the durable step is not proven, if it is not. */
async function sync({ steps }: Occasion, context: RunContext, capture: Capture): Promise<string | undefined> {
  const run = (step: Step): ReturnType<Step> =>
    step({ ...context, report: () => {}, listen: (_, chunk) => capture.add(chunk) })
  const { sync, syncedIf } = steps
  if (syncedIf && succeeded(await run(syncedIf))) return undefined
  if (!sync) return "synced_if is not true after the work"
  const { ending } = await withRetries(context, async () => ({ ending: await run(sync) }))
  if (!succeeded(ending)) return `the sync ${describeEnding(ending)}`
  return syncedIf && !succeeded(await run(syncedIf))
    ? "the sync exited 0, but synced_if is still not true"
    : undefined
}

/** All that lies between work that looks good and its commit: audit, save, sync, audit the far side. */
async function prove(
  occasion: Occasion,
  { start, passage }: Admitted,
  work: Work,
  context: RunContext,
  capture: Capture,
): Promise<Setback | undefined> {
  const { job, steps, recorder } = occasion
  const producer = {
    id: passage.action === "sync" ? passage.pending.runId : start.id,
    startedAt: work.startedAt,
  }
  const unsynced = (reason: string): Setback => ({ outcome: "unsynced", reason })

  const refusal =
    passage.action === "sync" ? undefined : await auditDatasets(recorder.project, job, producer, "work")
  if (refusal) return refusal
  if (steps.sync || steps.syncedIf) {
    const { refused } = await recorder.record({ kind: "worked", runId: start.id, work })
    if (refused) return unsynced("it had lost its hold on the job")
    if (recorder.trouble && needsStoredState(job))
      return unsynced("the store went out of reach before the sync")
    const failure = await sync(occasion, context, capture)
    if (failure) return unsynced(failure)
  }
  return auditDatasets(recorder.project, job, producer, "sync")
}

/** Takes an admitted run from its work to its commit and its stamp. */
export async function perform(occasion: Occasion, admitted: Admitted): Promise<Performed> {
  const { job, recorder, request } = occasion
  const { start, passage } = admitted
  const pending = passage.action === "sync" ? passage.pending : undefined
  const capture = new Capture()
  const lease = keepLease(occasion, start.id)
  try {
    const context = contextOf(occasion, admitted, pending?.work.startedAt ?? start.startedAt, lease)
    const work = pending?.work ?? (await doWork(occasion, admitted, context, capture))
    const looksGood = judgeWork(job, recorder.state, work).outcome === "ok"
    const setback = looksGood ? await prove(occasion, admitted, work, context, capture) : undefined

    const redact = recorder.project.secrets.redactor()
    const { run, state, answered } = await recorder.record({
      kind: "finished",
      run: start,
      finishedAt: recorder.project.clock(),
      work,
      setback: setback && { ...setback, reason: redact(setback.reason) },
      output: capture.output(redact),
      resumed: pending?.runId,
    })
    // A stamp holds only a committed cursor.
    if (run && answered && !(recorder.trouble && job.cursor)) {
      try {
        writeStamp(recorder.project.plan, job, state, run)
      } catch (error) {
        request.warn?.(`Cannot write the stamp ${job.stamp}: ${explain(error)}`)
      }
    }
    const lost = { ...start, job: job.name, place: start.startedAt, counts: {}, outcome: "lost" as const }
    return {
      run: run ?? { ...lost, reason: "it had been given up, so its result was not committed" },
      ending: work.ending,
    }
  } finally {
    lease.end()
  }
}
