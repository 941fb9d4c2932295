import { messageOf, StopgapError } from "../core/errors.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { Redact } from "../core/redaction.ts"
import { type Duration, MINUTE, spellDuration } from "../core/time.ts"
import { shortened } from "../core/words.ts"
import type { Context } from "../datasets/port.ts"
import { openSession, type Session } from "../datasets/session.ts"
import { deadline } from "../host/deadline.ts"
import type { Setting } from "../project.ts"

const DEFAULT_TIMEOUT: Duration = MINUTE
const ROWS_PER_TIMEOUT = 500_000
const LONGEST_CAUSE = 600

export interface Reading extends Setting {
  readonly session: Session
  /** For whatever is kept of the data. Names from the config are left alone: state is found by them. */
  readonly redact: Redact
  /** Calls the whole reading off. */
  readonly signal?: AbortSignal
}

/** Datasets that are read within `work` share connections, and each is read once. */
export async function reading<Within extends Setting, Result>(
  setting: Within,
  signal: AbortSignal | undefined,
  work: (reading: Within & Reading) => Promise<Result>,
): Promise<Result> {
  const session = openSession(setting.plan.dir, setting.secrets)
  try {
    return await work({ ...setting, session, signal, redact: session.context().redact })
  } finally {
    await session.close()
  }
}

/** Where none is declared, work over rows that are known to be many has longer: being large is no fault. */
export function timeoutOf({ timeout }: DatasetPlan, rows = 0): Duration {
  return timeout ?? DEFAULT_TIMEOUT * (1 + Math.floor(rows / ROWS_PER_TIMEOUT))
}

/** Runs one step of a reading within a time. Whatever goes wrong comes out as a `StopgapError` that holds no secret. */
export async function step<Result>(
  { session, signal, redact }: Reading,
  timeout: Duration | undefined,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted()
  const limit = deadline(timeout, signal)
  try {
    return await work(session.context(limit.signal))
  } catch (error) {
    signal?.throwIfAborted()
    if (limit.signal.aborted) {
      throw new StopgapError(
        `Reading it took over ${spellDuration(timeout ?? 0)}.`,
        "Check its source, or raise its timeout.",
      )
    }
    // DuckDB goes on to quote the query, which is not the user's.
    const [cause = ""] = redact(messageOf(error)).split(/\n\s*(?:\n|LINE \d)/)
    const next = error instanceof StopgapError && error.next ? redact(error.next) : undefined
    throw new StopgapError(shortened(cause.replace(/\s*\n\s*/g, " "), LONGEST_CAUSE), next, { cause: error })
  } finally {
    limit.release()
  }
}
