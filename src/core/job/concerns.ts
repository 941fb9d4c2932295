import { dayOf, spellDay, spellMoment } from "../calendar.ts"
import type { Concern, FindingCode } from "../finding.ts"
import type { JobPlan } from "../plan/job.ts"
import { ago, type Instant } from "../time.ts"
import { asSentence, figure } from "../words.ts"
import { mismatchReason } from "./cursor.ts"
import { periodAt } from "./period.ts"
import { heldRun, type JobState } from "./state.ts"
import { NOISY_CHANGES } from "./wake.ts"

type JobConcern = Concern<"job"> | undefined

/** The same sentence twice: with a day for `check`, and with a time and an age for people. */
function dated(
  job: JobPlan,
  at: Instant,
  now: Instant,
  say: (when: string) => string,
): Pick<Concern, "sentence" | "withAges"> {
  return {
    sentence: asSentence(say(spellDay(dayOf(at, job.timezone)))),
    withAges: asSentence(say(`${spellMoment(at, job.timezone)} (${ago(at, now)})`)),
  }
}

const ENDINGS = {
  failed: (reason?: string) => reason,
  unproven: (reason?: string) => `exited 0, but ${reason}`,
  lost: (reason?: string) => `never finished: ${reason}`,
}

function lastRun(job: JobPlan, { last, failing }: JobState, now: Instant): JobConcern {
  if (last?.outcome !== "failed" && last?.outcome !== "unproven" && last?.outcome !== "lost") return undefined
  const ending = ENDINGS[last.outcome](last.reason)
  return {
    code: last.outcome,
    ...dated(job, last.startedAt, now, (when) => `the run of ${when} ${ending}`),
    next:
      last.outcome === "lost"
        ? "Find out what stopped it, then run it again."
        : `Read its output with \`stopgap log ${job.name}\`.`,
    since: failing?.since,
    facts: { runId: last.id, reason: last.reason, failuresInARow: failing?.inARow },
  }
}

function unsynced(job: JobPlan, state: JobState, now: Instant): JobConcern {
  const { pending, failing } = state
  // A first attempt at the sync that is still under way has not failed.
  if (!pending || (pending.reason === undefined && heldRun(state)?.start.id === pending.runId && !failing))
    return undefined
  const period = periodAt(job, pending.work.startedAt)
  const what = (when: string): string =>
    `the work ${period ? `for ${period.id}` : `of ${when}`} is done, but not synced`
  return {
    code: "unsynced",
    ...dated(job, pending.work.startedAt, now, (when) =>
      [what(when), pending.reason].filter(Boolean).join(": "),
    ),
    next: `Read its output with \`stopgap log ${job.name}\`, fix the cause, and run it again.`,
    since: pending.since,
    facts: { runId: state.last?.id ?? pending.runId, period: period?.id, failuresInARow: failing?.inARow },
  }
}

function blocked(job: JobPlan, { cursor }: JobState): JobConcern {
  if (!job.cursor || !cursor?.blocked) return undefined
  const { version, since } = cursor.blocked
  return {
    code: "blocked",
    variant: version,
    sentence: asSentence(
      `${mismatchReason(cursor, version)}, so the cursor ${cursor.value ?? "(none)"} cannot be trusted`,
    ),
    next: `Decide with \`stopgap cursor ${job.name} --resolve keep\`, \`--resolve reset\` or \`--set VALUE\`.`,
    since,
    facts: { storedVersion: cursor.version, version, cursor: cursor.value },
  }
}

function noisyOutput(job: JobPlan, { wake }: JobState): JobConcern {
  if (!job.wake || !wake || wake.idleChanges < NOISY_CHANGES) return undefined
  return {
    code: "noisy-output",
    sentence: "Its stdout keeps changing while it finds nothing.",
    next: "Move times and other changing text to stderr, so that idle runs print the same bytes.",
  }
}

function volumes(job: JobPlan, { baselines = {} }: JobState): JobConcern[] {
  const flags = Object.entries(baselines).flatMap(([name, { flagged }]) =>
    flagged ? [{ name, ...flagged }] : [],
  )
  return (["swollen", "shrunk"] as const).map((code) => {
    const own = flags.filter((flag) => flag.code === code)
    if (own.length === 0) return undefined
    return {
      code,
      sentence: own
        .map(({ name, value, because }) => `The count ${name} is ${figure(value)}, ${because}.`)
        .sort()
        .join(" "),
      next: own.some(({ declared }) => declared)
        ? "Find out why, or change its limits under counts."
        : `Find out why; if it is right, \`stopgap accept ${job.name}\`.`,
      since: Math.min(...own.map(({ since }) => since)),
      facts: { counts: Object.fromEntries(own.map(({ name, value }) => [name, value])) },
    }
  })
}

/** The codes that `runConcerns` decides. */
export const RUN_CODES: readonly FindingCode<"job">[] = [
  "failed",
  "unproven",
  "lost",
  "unsynced",
  "blocked",
  "noisy-output",
  "swollen",
  "shrunk",
]

/** What a job's runs have shown. One condition never hides another. */
export function runConcerns(job: JobPlan, state: JobState, now: Instant): JobConcern[] {
  return [
    lastRun(job, state, now),
    unsynced(job, state, now),
    blocked(job, state),
    noisyOutput(job, state),
    ...volumes(job, state),
  ]
}
