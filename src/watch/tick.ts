import { explain } from "../core/errors.ts"
import { heldRun, type JobState, lastStartedAt } from "../core/job/state.ts"
import { type Duration, isoTime, SECOND } from "../core/time.ts"
import { ticked } from "../core/watchfulness.ts"
import { observeDueHandovers } from "../handover/due.ts"
import { type OtherSelf, startSelf } from "../host/self.ts"
import { endsWithin } from "../host/turns.ts"
import { settle } from "../ledger/settle.ts"
import { jobStates } from "../ledger/states.ts"
import { observeDatasets } from "../measure/observe.ts"
import { deliverDue, type Tally } from "../outbox/deliver.ts"
import { outsideRunEnvironment } from "../outbox/environment.ts"
import type { Project } from "../project.ts"
import { recordSweep } from "../store/sweeps.ts"
import { afterRun } from "./after-run.ts"
import { Agenda } from "./agenda.ts"
import { type DueRun, performDue, thisMachine } from "./due-run.ts"
import { auditPings } from "./ping-audit.ts"
import { adoptRenamedSecrets } from "./ping-urls.ts"
import { concurrencyOf, RunQueue } from "./run-queue.ts"
import { datasetsToObserve, LOOK_PATIENCE, pruneIfDue, sendHeartbeat, surveyAndNotify } from "./sweep.ts"
import { type FindingView, findingView } from "./views.ts"

export interface TickReport {
  /** The jobs that were due, and were handed to a process of their own. */
  readonly started: readonly string[]
  readonly observed: readonly string[]
  readonly findings: readonly FindingView[]
  readonly messages: Tally
  readonly heartbeat: boolean
  /** The downtime or sleep that this tick ended. */
  readonly gap: { readonly from: string | null; readonly to: string } | null
}

type States = ReadonlyMap<string, JobState>

const START_PATIENCE: Duration = 5 * SECOND
const START_POLL: Duration = 25

/** What is due, and how many more may run beside those that earlier ticks started here. */
function startable({ plan, clock }: Project, states: States): { runs: DueRun[]; room: number } {
  const machine = thisMachine(clock)
  const agenda = new Agenda(machine)
  agenda.review(plan, states, clock())
  const starts = [...states.values()].map((state) => heldRun(state)?.start)
  const busy = starts.filter((start) => start?.trigger === "stopgap" && start.host === machine.host).length
  const room = concurrencyOf(plan) - busy
  // An overlap is only a row, and needs no room.
  const runs = agenda.take(clock()).filter(({ job }) => room > 0 || heldRun(states.get(job) ?? {}))
  return { runs, room: Math.max(1, room) }
}

/** Runs what is due, and whatever comes after it, to the end. This is the process that a tick leaves behind. */
export async function runAllDue(
  project: Project,
  signal: AbortSignal,
  warn: (message: string) => void,
): Promise<void> {
  const { runs, room } = startable(project, await jobStates.all(project.store))
  const queue = new RunQueue({
    project: () => project,
    limit: room,
    warn,
    async perform(project, job, run, signal) {
      const result = await performDue(project, job, run, { signal, warn })
      await afterRun(project, result)
      return result.run !== undefined
    },
  })
  signal.addEventListener("abort", () => {
    void queue.close()
    queue.abort()
  })
  for (const run of runs) void queue.run(run)
  await queue.idle()
}

/** Waits until the starts are on record, so that a job is not called missed in the moment before it starts. */
async function awaitStarts(
  project: Project,
  runner: OtherSelf,
  before: States,
  runs: readonly DueRun[],
): Promise<void> {
  const mark = (state: JobState = {}): string => [state.lastSlot, lastStartedAt(state)].join()
  let waiting = runs.map(({ job }) => job)
  for (let waited = 0; waiting.length > 0 && waited < START_PATIENCE; waited += START_POLL) {
    if (await endsWithin(runner.ended, START_POLL)) return
    const states = await jobStates.some(project.store, waiting)
    waiting = waiting.filter((job) => mark(states.get(job)) === mark(before.get(job)))
  }
}

async function startDue(project: Project): Promise<string[]> {
  const states = await settle(project, project.clock())
  const { runs, room } = startable(project, states)
  if (runs.length === 0) return []
  const env = outsideRunEnvironment(project)
  const runner = startSelf(["start"], { cwd: project.plan.dir, env, detached: true, stdio: "ignore" })
  await awaitStarts(project, runner, states, runs.slice(0, room)).finally(() => runner.child.unref())
  return runs.map(({ job }) => job)
}

/** One sweep. It starts what is due, but does not wait for it to end. */
export async function tick(project: Project, warn: (message: string) => void): Promise<TickReport> {
  const { store, clock, secrets } = project
  const { lastAt, pausedAt, resumedAt } = await recordSweep(store, (earlier) => ticked(earlier, clock()))
  const started = await startDue(project)

  const observed = await datasetsToObserve(project, await jobStates.all(store))
  const carryOn = (failure: string) => (error: unknown) => {
    warn(secrets.redactor()(`${failure}: ${explain(error)}`))
    return false
  }
  const looked = auditPings(project)
    .then(() => observeDatasets(project, observed))
    .then(() => observeDueHandovers(project))
    .then(() => true, carryOn("Cannot look at the datasets"))
  // A slow dataset does not hold back the news of the jobs.
  if (!(await endsWithin(looked, LOOK_PATIENCE))) {
    await surveyAndNotify(project)
    await deliverDue(project)
    await looked
  }

  const { findings, jobs } = await surveyAndNotify(project)
  const messages = await deliverDue(project)
  const heartbeat =
    (await looked) && (await sendHeartbeat(project).catch(carryOn("Cannot send the heartbeat")))
  await adoptRenamedSecrets(project)
  await pruneIfDue(project, jobs.keys())
  const gap = resumedAt === lastAt ? { from: isoTime(pausedAt), to: isoTime(lastAt) } : null
  return { started, observed, findings: findings.map(findingView), messages, heartbeat, gap }
}
