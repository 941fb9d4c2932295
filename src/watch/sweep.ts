// The steps of a sweep, which `tick` takes once and `serve` in a loop.
import { setImmediate as nextTurn } from "node:timers/promises"
import { StopgapError } from "../core/errors.ts"
import { graphOf } from "../core/graph.ts"
import { isRetired } from "../core/handover/retired.ts"
import { isForHost } from "../core/job/due.ts"
import { heldRun, type JobState } from "../core/job/state.ts"
import { named } from "../core/names.ts"
import { DAY, type Duration, type Instant, SECOND } from "../core/time.ts"
import { undeliveredConcerns } from "../core/undelivered.ts"
import { requestHttp } from "../host/http.ts"
import { hostName } from "../host/machine.ts"
import { notify } from "../ledger/alerts/notify.ts"
import { datasetsDue } from "../measure/observe.ts"
import { datasetStates, pruneDatasetHistory } from "../measure/states.ts"
import { pruneMessages } from "../outbox/manage.ts"
import type { Project } from "../project.ts"
import { outboxBacklog } from "../store/backlog.ts"
import { pingNotes } from "../store/pings.ts"
import { pruneRuns } from "../store/runs.ts"
import { LAST_PRUNING, sweeps } from "../store/sweeps.ts"
import { sendDigestIfDue } from "./digest.ts"
import { type Survey, survey } from "./survey.ts"

/** How long notices wait for a look at the datasets, so that they need not speak of data as it was before a sleep. */
export const LOOK_PATIENCE: Duration = 3 * SECOND
const HEARTBEAT_TIMEOUT: Duration = 10 * SECOND

/** The datasets that this machine should look at now. One that is being written is left to its producer's audit. */
export async function datasetsToObserve(
  { plan, store, clock }: Project,
  jobs: ReadonlyMap<string, JobState>,
): Promise<string[]> {
  if (Object.keys(plan.datasets).length === 0) return []
  const isBeingWritten = (name: string): boolean =>
    graphOf(plan)
      .producersOf(name)
      .some((job) => heldRun(jobs.get(job.name) ?? {}))
  return datasetsDue(plan, await datasetStates.all(store), clock()).filter(
    (name) =>
      isForHost(named("dataset", plan.datasets, name), hostName()) &&
      !isBeingWritten(name) &&
      !isRetired(plan, "dataset", name),
  )
}

/** Queues the notices and the digest that are owed. `asOf` is the time just before the survey. */
export async function queueNotices(project: Project, { findings }: Survey, asOf: Instant): Promise<void> {
  await notify(project, findings, { asOf })
  await sendDigestIfDue(project, findings)
}

export async function surveyAndNotify(project: Project): Promise<Survey> {
  const asOf = project.clock()
  const surveyed = await survey(project)
  await queueNotices(project, surveyed, asOf)
  return surveyed
}

/** Tells an outside watcher that this one works, which it does not while a message is stuck. Resolves to whether it did. */
export async function sendHeartbeat(project: Project, signal?: AbortSignal): Promise<boolean> {
  const { plan, store, secrets, clock } = project
  if (!plan.heartbeat || undeliveredConcerns(await outboxBacklog(store), clock()).length > 0) return false
  const url = secrets.expand(plan.heartbeat)
  const { status } = await requestHttp({ url, timeout: HEARTBEAT_TIMEOUT, redirects: 5, signal })
  if (status < 300) return true
  throw new StopgapError(`Its address answered ${status}.`, "Check heartbeat in the config.")
}

/** Once a day, forgets what is older than the retention. It works in small steps, and lets others in between. */
export async function pruneIfDue(
  project: Project,
  jobs: Iterable<string>,
  signal?: AbortSignal,
): Promise<void> {
  const { plan, store, clock } = project
  const now = clock()
  const last = await sweeps.get(store, LAST_PRUNING)
  if (last && Math.abs(now - last.lastAt) < Math.min(DAY, plan.retention)) return
  await sweeps.put(store, [[LAST_PRUNING, { lastAt: now }]])
  for (const job of jobs) {
    do await nextTurn()
    while (!signal?.aborted && (await pruneRuns(store, job, now - plan.retention)))
  }
  await pingNotes.prune(store, now - plan.retention)
  await pruneDatasetHistory(project)
  await pruneMessages(project)
}
