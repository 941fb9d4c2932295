import { StopgapError } from "../core/errors.ts"
import { isForHost } from "../core/job/due.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { hostName } from "../host/machine.ts"
import { pause } from "../host/pause.ts"
import type { Project } from "../project.ts"
import { admit, newStart, type Occasion, shouldWait } from "./admit.ts"
import { stepsOf } from "./configured-steps.ts"
import { lockOnHost } from "./hold.ts"
import { perform } from "./perform.ts"
import { Recorder } from "./recorder.ts"
import type { Performed, RunRequest, RunResult } from "./request.ts"

const WAIT_POLL_MS = 250

/** One run or, when an earlier period's sync has to go first, two. */
async function runUnderLock(occasion: Occasion): Promise<Performed | { heldSince: number }> {
  const admission = await admit(occasion)
  if ("ended" in admission) return admission.ended
  if ("heldSince" in admission) return admission
  const result = await perform(occasion, admission)
  const wasEarlierPeriod = admission.passage.action === "sync" && admission.passage.isEarlier
  if (!wasEarlierPeriod || result.run?.outcome !== "ok") return result
  return runUnderLock({ ...occasion, request: { ...occasion.request, claim: undefined } })
}

async function runWhenFree(occasion: Occasion): Promise<Performed> {
  const { job, recorder, request } = occasion
  for (;;) {
    const { lock, heldSince } = await lockOnHost(recorder.project, job)
    const result =
      heldSince === undefined
        ? await runUnderLock({ ...occasion, lock }).finally(lock?.release)
        : { heldSince }
    if (!("heldSince" in result)) return result
    if (!shouldWait(occasion, result.heldSince)) break
    await pause(WAIT_POLL_MS, request.signal)
  }
  const { run } = await recorder.record({
    kind: "overlapped",
    run: newStart(recorder, request),
    claim: request.claim,
  })
  return { run }
}

/**
 * The one pipeline, for the CLI, the scheduler and the library:
 * lock → gate → record start → work → audit → sync → audit after_sync → commit → stamp.
 */
export async function runJob(project: Project, job: JobPlan, request: RunRequest): Promise<RunResult> {
  if (!isForHost(job, hostName()))
    throw new StopgapError(
      `${job.name} runs only on ${job.host}, and this is ${hostName()}.`,
      "Run it there, or set STOPGAP_HOST if this machine goes by that name.",
    )
  const steps = stepsOf(project.plan, job, request.steps)
  const recorder = new Recorder(project, job)
  try {
    await recorder.catchUp()
    if (request.remember !== undefined) await recorder.record({ kind: "remembered", flags: request.remember })
    const performed = await runWhenFree({ job, steps, request, recorder })
    return { ...performed, job, state: recorder.state, isSpooled: recorder.trouble !== undefined }
  } finally {
    const trouble = await recorder.close()
    if (trouble) request.warn?.(trouble)
  }
}
