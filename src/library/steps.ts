import { functionStep } from "../run/function-step.ts"
import type { Step, StepContext, Steps } from "../run/step.ts"
import { handleOf, infoOf } from "./handle.ts"
import type { SyncFunctions, WorkFunction } from "./run.ts"

/** What the latest attempt threw. The pipeline keeps only its message. */
export interface Thrown {
  error?: unknown
}

function keepingError(thrown: Thrown, body: (context: StepContext) => unknown): Step {
  return functionStep(async (context) => {
    thrown.error = undefined
    try {
      return await body(context)
    } catch (error) {
      if (!context.signal.aborted) thrown.error = error
      context.listen("stderr", Buffer.from(`${error instanceof Error ? error.stack : error}\n`))
      throw error
    }
  })
}

function condition(thrown: Thrown, holds: NonNullable<SyncFunctions["synced_if"]>): Step {
  return async (context) => {
    let isTrue = false
    const ending = await keepingError(thrown, async (within) => {
      isTrue = await holds(infoOf(within))
    })(context)
    return isTrue ? ending : { kind: "exited", code: 1 }
  }
}

/** The steps that the caller's functions stand in for. */
export function stepsFrom(
  work: WorkFunction | undefined,
  { sync, synced_if }: SyncFunctions,
  thrown: Thrown,
): Partial<Steps> {
  return {
    work: work && keepingError(thrown, (context) => work(handleOf(context))),
    sync: sync && keepingError(thrown, (context) => sync(infoOf(context))),
    syncedIf: synced_if && condition(thrown, synced_if),
  }
}
