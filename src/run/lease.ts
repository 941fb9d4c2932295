import { StopgapError } from "../core/errors.ts"
import { type Duration, SECOND } from "../core/time.ts"
import { LEASE } from "../ledger/abandoned.ts"
import { commit } from "../ledger/commit.ts"
import type { Occasion } from "./admit.ts"

const RENEW_EVERY: Duration = LEASE / 4
/** While the store is away, so that the lease is renewed soon after it is back. */
const RETRY_EVERY: Duration = 2 * SECOND

/** Keeps other hosts believing in a run, and notices when they have given up on it. */
export interface Lease {
  /** Aborts when the hold is lost, or the request is cancelled. */
  readonly signal: AbortSignal
  confirm(): Promise<void>
  end(): void
}

export function keepLease({ job, recorder, request }: Occasion, runId: string): Lease {
  // The lease stays with the store that granted it, even if the recorder turns to a stand-in.
  const { project } = recorder
  const stop = new AbortController()
  const abort = (): void => stop.abort()
  const confirm = async (): Promise<void> => {
    const { refused } = await commit(project, job, {
      kind: "renewed",
      runId,
      leaseUntil: project.clock() + LEASE,
    })
    if (!refused) return
    abort()
    throw new StopgapError(
      `This run of ${job.name} was given up as lost, and another may have taken its place.`,
    )
  }

  let timer: NodeJS.Timeout
  let hasEnded = false
  const renewIn = (wait: Duration): void => {
    if (hasEnded) return
    timer = setTimeout(
      () =>
        confirm().then(
          () => renewIn(RENEW_EVERY),
          () => renewIn(RETRY_EVERY),
        ),
      wait,
    ).unref()
  }
  renewIn(RENEW_EVERY)
  if (request.signal?.aborted) abort()
  request.signal?.addEventListener("abort", abort)
  return {
    signal: stop.signal,
    confirm,
    end() {
      hasEnded = true
      clearTimeout(timer)
      request.signal?.removeEventListener("abort", abort)
    },
  }
}
