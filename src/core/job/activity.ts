import type { JobPlan } from "../plan/job.ts"
import { ago, type Instant, roughly } from "../time.ts"
import { asSentence } from "../words.ts"
import { gate } from "./gate.ts"
import { currentRun, type JobState, lastStartedAt } from "./state.ts"

/** Which kind of silence it is, if it is one. */
type ActivityKind =
  "running" | "never-started" | "not-started" | "blocked" | "not-answered" | "nothing-new" | "active"

export interface Activity {
  readonly kind: ActivityKind
  readonly sentence: string
}

/** Tells a job that found nothing from one that got no answer, and both from one that has died. */
export function activityOf(state: JobState, isMissed: boolean, now: Instant): Activity {
  const { last, lastAnsweredAt, quietSince } = state
  const running = currentRun(state)
  const startedAt = lastStartedAt(state)
  if (running) return { kind: "running", sentence: `Running for ${roughly(now - running.start.startedAt)}.` }
  if (startedAt === undefined) return { kind: "never-started", sentence: "Never started." }
  if (isMissed) return { kind: "not-started", sentence: `Not started for ${roughly(now - startedAt)}.` }
  if (state.cursor?.blocked && last?.outcome !== "failed")
    return {
      kind: "blocked",
      sentence: `Started, but blocked for ${roughly(now - state.cursor.blocked.since)}.`,
    }
  const asked = last?.resumed ? undefined : last
  // Work that exited 0 is taken to have had its answer, unless the job is one that says so itself.
  const mayBeUnanswered = state.reportsAnswered || asked?.outcome === "failed" || asked?.outcome === "lost"
  if (asked && mayBeUnanswered && (lastAnsweredAt ?? 0) < asked.startedAt) {
    const lastTime = lastAnsweredAt === undefined ? "" : `; last answered ${ago(lastAnsweredAt, now)}`
    return { kind: "not-answered", sentence: `Started, but not answered${lastTime}.` }
  }
  if (last?.outcome === "ok" && quietSince !== undefined) {
    const length = quietSince < last.startedAt ? ` for ${roughly(now - quietSince)}` : ""
    return { kind: "nothing-new", sentence: `Answered, with nothing new${length}.` }
  }
  return { kind: "active", sentence: `Started ${ago(startedAt, now)}.` }
}

const DOINGS = { work: "work", skip: "be skipped", sync: "retry only the sync" }

/** What a run would do if it started now, and why. */
export function nextRunInWords(job: JobPlan, state: JobState, now: Instant): string {
  if (job.cursor && state.cursor?.blocked)
    return "The next run will be blocked, because the cursor's version has changed."
  // Work is left pending only by a sync or a `synced_if`, so with neither in the config the library supplies the sync.
  const passage = gate(job, state, { canSync: job.sync !== undefined || job.syncedIf === undefined }, now)
  const doing =
    passage.action === "sync" && passage.isEarlier ? "retry the sync, then work" : DOINGS[passage.action]
  return asSentence(`the next run will ${doing}, because ${passage.because}`)
}
