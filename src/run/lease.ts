import { StopgapError } from "../core/errors.ts"
import { LEASE } from "../ledger/abandoned.ts"
import { commit } from "../ledger/commit.ts"
import type { Occasion } from "./admit.ts"

/** Keeps other hosts believing in a run, and notices when they have given up on it. */
export interface Lease {
  /** Aborts when the hold is lost, or the request is cancelled. */
  readonly signal: AbortSignal
  confirm(): Promise<void>
  end(): void
}

export function keepLease({ job, recorder, request }: Occasion, runId: string): Lease {
  const stop = new AbortController()
  const abort = (): void => stop.abort()
  const confirm = async (): Promise<void> => {
    const leaseUntil = recorder.project.clock() + LEASE
    const { refused } = await commit(recorder.project, job, { kind: "renewed", runId, leaseUntil })
    if (!refused) return
    abort()
    throw new StopgapError(
      `This run of ${job.name} was given up as lost, and another may have taken its place.`,
    )
  }
  // A store that is away for a moment is not yet a reason to stop: the next renewal may get through.
  const timer = setInterval(() => confirm().catch(() => {}), LEASE / 4).unref()
  if (request.signal?.aborted) abort()
  request.signal?.addEventListener("abort", abort)
  return {
    signal: stop.signal,
    confirm,
    end() {
      clearInterval(timer)
      request.signal?.removeEventListener("abort", abort)
    },
  }
}
