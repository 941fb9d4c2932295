import type { Duration } from "../core/time.ts"

/** A longer timer would overflow and fire at once. */
const LONGEST_TIMER: Duration = 2 ** 31 - 1

/** Like setTimeout, for any length of time. Returns the function that cancels it. */
export function after(duration: Duration, action: () => void): () => void {
  let timer: NodeJS.Timeout
  const wait = (left: Duration): void => {
    timer =
      left > LONGEST_TIMER ? setTimeout(wait, LONGEST_TIMER, left - LONGEST_TIMER) : setTimeout(action, left)
  }
  wait(duration)
  return () => clearTimeout(timer)
}

/** Resolves after `duration`, or as soon as `signal` aborts. */
export function pause(duration: Duration, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve()
  return new Promise((resolve) => {
    const finish = (): void => {
      cancel()
      signal?.removeEventListener("abort", finish)
      resolve()
    }
    const cancel = after(duration, finish)
    signal?.addEventListener("abort", finish)
  })
}
