import type { Duration } from "../core/time.ts"
import { after } from "./pause.ts"

export interface Deadline {
  /** Aborts when the time is up, with a TimeoutError, or when the outer signal does. */
  readonly signal: AbortSignal
  release(): void
}

/** Unlike AbortSignal.any, it leaves nothing behind on an outer signal that lives as long as a server. */
export function deadline(timeout: Duration | undefined, outer: AbortSignal | undefined): Deadline {
  const inner = new AbortController()
  const follow = (): void => inner.abort(outer?.reason)
  const late = (): void => inner.abort(new DOMException("Timed out", "TimeoutError"))
  const cancel = timeout === undefined ? undefined : after(timeout, late)
  if (outer?.aborted) follow()
  outer?.addEventListener("abort", follow)
  return {
    signal: inner.signal,
    release() {
      cancel?.()
      outer?.removeEventListener("abort", follow)
    },
  }
}
