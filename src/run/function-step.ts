import { type Ending, SUCCESS } from "../core/ending.ts"
import { explain } from "../core/errors.ts"
import type { Duration } from "../core/time.ts"
import { after } from "../host/pause.ts"
import { signalEnding } from "../host/shell.ts"
import type { Step, StepContext } from "./step.ts"

/**
 * A function as a step. It cannot be killed, so on a timeout its signal aborts and the run ends without it:
 * whatever it reports later is never committed.
 */
export function functionStep(body: (context: StepContext) => unknown): Step {
  return async (context) => {
    const { timeout } = context.job
    const stop = new AbortController()
    let settle: (ending: Ending) => void = () => {}
    const abandon = (ending: Ending): void => {
      settle(ending)
      stop.abort()
    }
    const timeOut = (limit: Duration): void => abandon({ kind: "timed-out", after: limit })
    const onAbort = (): void => abandon(signalEnding("SIGTERM"))
    const confirmHold = async (): Promise<void> => {
      stop.signal.throwIfAborted()
      await context.confirmHold()
    }

    if (context.signal.aborted) return signalEnding("SIGTERM")
    context.signal.addEventListener("abort", onAbort)
    const began = performance.now()
    const cancelTimeout = timeout ? after(timeout, () => timeOut(timeout)) : undefined
    try {
      return await new Promise<Ending>((resolve, reject) => {
        settle = resolve
        // A function that keeps the event loop busy ends before the timer gets its turn.
        const finish = (): void =>
          timeout && performance.now() - began > timeout ? timeOut(timeout) : resolve(SUCCESS)
        Promise.resolve(body({ ...context, signal: stop.signal, confirmHold })).then(finish, reject)
      })
    } catch (error) {
      return { kind: "threw", cause: explain(error) }
    } finally {
      cancelTimeout?.()
      context.signal.removeEventListener("abort", onAbort)
    }
  }
}
