import { graphOf } from "../core/graph.ts"
import { apply } from "../core/job/apply.ts"
import type { CursorDecision } from "../core/job/cursor.ts"
import type { Applied, JobEvent } from "../core/job/event.ts"
import type { Outcome } from "../core/job/run.ts"
import type { JobState } from "../core/job/state.ts"
import type { NewMessage } from "../core/message.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { Instant } from "../core/time.ts"
import { GroupWriter } from "../host/group.ts"
import type { Project } from "../project.ts"
import type { Entry } from "../store/history.ts"
import { queueMessages } from "../store/messages.ts"
import { type RunRecord, recordedOutcomes, saveRuns } from "../store/runs.ts"
import { adoptEarlierNames } from "./renames.ts"
import { cursorDecisions, jobStates } from "./states.ts"

export interface Submission {
  readonly job: JobPlan
  readonly event: JobEvent
  /** Fits the event to the job's state, once that is locked. */
  readonly fit?: (state: JobState) => JobEvent
  /** Its run id has only just been made, so the store need not be asked whether it is a repeat. */
  readonly isFresh?: boolean
}

interface Changes {
  readonly results: Applied[]
  readonly states: Map<string, JobState>
  readonly runs: Map<string, RunRecord>
  readonly messages: NewMessage[]
  readonly decisions: Entry<CursorDecision>[]
}

const runIdOf = (event: JobEvent): string | undefined => ("run" in event ? event.run.id : undefined)

function fold(
  plan: Plan,
  submissions: readonly Submission[],
  stored: ReadonlyMap<string, JobState>,
  recorded: ReadonlyMap<string, Outcome>,
  now: Instant,
): Changes {
  const changes: Changes = { results: [], states: new Map(), runs: new Map(), messages: [], decisions: [] }
  const step = ({ job, event: given, fit }: Submission): Applied => {
    const before = changes.states.get(job.name) ?? stored.get(job.name) ?? {}
    const event = fit?.(before) ?? given
    const id = runIdOf(event) ?? ""
    const applied = apply(job, before, event, now, changes.runs.get(id)?.run.outcome ?? recorded.get(id))
    const { state, run, output, messages = [], cursorDecision } = applied
    if (state !== before) changes.states.set(job.name, state)
    if (run) changes.runs.set(run.id, { run, output })
    if (cursorDecision) changes.decisions.push({ subject: job.name, at: now, body: cursorDecision })
    changes.messages.push(...messages)
    for (const follower of run?.outcome === "ok" ? graphOf(plan).followersOf(job.name) : []) {
      step({ job: follower, event: { kind: "upstream-ok", job: job.name } })
    }
    return applied
  }
  for (const submission of submissions) changes.results.push(step(submission))
  return changes
}

/**
 * The one commit path: the wrapper, the library, pings, `done` and the spool all come through here.
 * A set of events is one transaction, with one statement for each table. Results are in the order given.
 */
export function commitAll(
  { plan, store, clock }: Project,
  submissions: readonly Submission[],
): Promise<Applied[]> {
  const jobs = new Map<string, JobPlan>()
  const mayBeKnown: string[] = []
  for (const { job, event, isFresh } of submissions) {
    jobs.set(job.name, job)
    if ("run" in event && !isFresh) mayBeKnown.push(event.run.id)
    if (event.kind !== "finished") continue
    for (const follower of graphOf(plan).followersOf(job.name)) jobs.set(follower.name, follower)
  }

  return store.transaction(async (tx) => {
    // Earlier names too, because taking locks in two steps could deadlock.
    const stored = await jobStates.lock(
      tx,
      [...jobs.values()].flatMap(({ name, was }) => [name, ...was]),
    )
    await adoptEarlierNames(tx, jobs.values(), stored)
    const recorded = await recordedOutcomes(tx, mayBeKnown)
    const now = clock()
    const changes = fold(plan, submissions, stored, recorded, now)
    await jobStates.put(tx, changes.states)
    await saveRuns(tx, [...changes.runs.values()])
    await queueMessages(tx, changes.messages, now)
    await cursorDecisions.append(tx, changes.decisions)
    return changes.results
  })
}

const writers = new WeakMap<Project, GroupWriter<Submission, Applied[]>>()

/** The events of runs that go on side by side in one process share their commits. */
export async function commit(project: Project, job: JobPlan, event: JobEvent): Promise<Applied> {
  const writer = writers.get(project) ?? new GroupWriter((group) => commitAll(project, group))
  writers.set(project, writer)
  const { written, index } = writer.add({ job, event })
  return (await written)[index] as Applied
}
