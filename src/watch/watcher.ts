import { setMaxListeners } from "node:events"
import { explain, StopgapError } from "../core/errors.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { type Duration, type Instant, MINUTE, SECOND } from "../core/time.ts"
import { served } from "../core/watchfulness.ts"
import { handoversDue } from "../handover/due.ts"
import { pause } from "../host/pause.ts"
import { startSelf } from "../host/self.ts"
import { captureCommand } from "../host/shell.ts"
import { Chore, endsWithin } from "../host/turns.ts"
import { deliverDue } from "../outbox/deliver.ts"
import { outsideRunEnvironment } from "../outbox/environment.ts"
import { SELF } from "../package.ts"
import type { Project } from "../project.ts"
import { unauditedPings } from "../store/pings.ts"
import { recordSweep, storeRevision } from "../store/sweeps.ts"
import { type JobStanding, noticeRuns } from "./after-run.ts"
import { Agenda } from "./agenda.ts"
import { type Dispatcher, type DueRun, performDue, thisMachine } from "./due-run.ts"
import { adoptRenamedSecrets } from "./ping-urls.ts"
import { RunQueue } from "./run-queue.ts"
import type { Survey } from "./survey.ts"
import { datasetsToObserve, LOOK_PATIENCE, pruneIfDue, sendHeartbeat, surveyAndNotify } from "./sweep.ts"

/** The wall clock is read this often, because no timer knows of sleep or of a clock that was set. */
const BEAT: Duration = 250
const RECORD_EVERY: Duration = 10 * SECOND
const HEARTBEAT_EVERY: Duration = 30 * SECOND
/** A sweep that is this late was kept away: by sleep, or by a store out of reach. */
const AWAY: Duration = 5 * SECOND
const NOTICE_REST: Duration = 100
const REST_AFTER_FAILED_CHILD: Duration = MINUTE

/** Sweeps rest in proportion to their cost: 5% of the time goes to them while things change, 0.3% while nothing does. */
function restAfter(cost: Duration, hasChanged: boolean): Duration {
  return Math.min(30 * SECOND, hasChanged ? Math.max(BEAT, 20 * cost) : Math.max(SECOND, 300 * cost))
}

export interface WatcherOptions {
  /** The project as the config now stands. */
  readonly project: () => Project
  readonly warn: (message: string) => void
}

/** Keeps watch for `serve`: starts what is due on time, and sweeps in a loop. Nothing slow happens in either loop. */
export class Watcher {
  readonly queue: RunQueue
  /** The newest sweep's view. */
  latest: Survey | undefined
  private dispatcher: Dispatcher
  private readonly agenda: Agenda
  private readonly stopping = new AbortController()
  private readonly tasks = new Set<Promise<void>>()
  private readonly unnoticed = new Map<string, JobStanding>()
  private last = {
    at: 0,
    cost: 0,
    revision: "" as string | undefined,
    project: undefined as Project | undefined,
  }
  private recordedAt: Instant = 0
  private heartbeatAt: Instant = 0

  private readonly observing = new Chore(() => this.inChild("observe"))
  private readonly auditing = new Chore(() => this.inChild("audit"))
  private readonly noticing = new Chore(() => this.task("Cannot queue notices", () => this.notice()))

  constructor(private readonly options: WatcherOptions) {
    const { project, warn } = options
    setMaxListeners(0, this.stopping.signal)
    this.agenda = new Agenda(thisMachine(project().clock))
    this.queue = new RunQueue({ project, warn, perform: (...run) => this.perform(...run) })
    this.dispatcher = this.queue
  }

  start(dispatcher: Dispatcher = this.queue): void {
    this.dispatcher = dispatcher
    void this.task("The scheduler stopped", () => this.scheduleLoop())
    void this.task("The sweeps stopped", () => this.sweepLoop())
  }

  /** Hears of a run that has ended, so that its notice need not wait for a sweep. */
  ended(standing: JobStanding): void {
    if (standing.job.notify.length === 0) return
    this.unnoticed.set(standing.job.name, standing)
    void this.noticing.request()
  }

  /** Hears that a ping waits for the audit of its job's datasets. */
  audit(): void {
    void this.auditing.request()
  }

  deliver(): Promise<void> {
    return this.task("Cannot deliver", () =>
      deliverDue(this.options.project(), { signal: this.stopping.signal }),
    )
  }

  /** Runs a command of the CLI in a child, and resolves to the JSON that it prints. */
  async ask(args: readonly string[]): Promise<object> {
    const project = this.options.project()
    const options = { cwd: project.plan.dir, env: outsideRunEnvironment(project) }
    const { stdout, problem } = await captureCommand([...SELF, ...args], options)
    if (stdout) return JSON.parse(stdout)
    throw new StopgapError(`stopgap ${args[0]} ${problem ?? "printed nothing"}`)
  }

  /** Gives the runs under way `patience` to end, or until `hurry` aborts, and then ends them. */
  async close(patience: Duration, hurry?: AbortSignal): Promise<void> {
    const closed = Promise.all([this.queue.close(), this.dispatcher.close()])
    this.stopping.abort()
    if (!(await endsWithin(closed, patience, hurry))) this.queue.abort()
    await closed
    while (this.tasks.size > 0) await Promise.all(this.tasks)
  }

  /** Never rejects, and is waited for at the end. */
  private task(failure: string, work: () => Promise<unknown>): Promise<void> {
    const ended: Promise<void> = work()
      .catch((error) => this.stopping.signal.aborted || this.options.warn(`${failure}: ${explain(error)}`))
      .then(() => void this.tasks.delete(ended))
    this.tasks.add(ended)
    return ended
  }

  private startDue(): void {
    for (const run of this.agenda.take(this.options.project().clock()))
      void this.task("Cannot hand over a run", () => this.dispatcher.dispatch(run))
  }

  private async scheduleLoop(): Promise<void> {
    const { signal } = this.stopping
    while (!signal.aborted) {
      this.startDue()
      await pause(Math.min(BEAT, this.agenda.nextAt - this.options.project().clock()), signal)
    }
  }

  private async sweepLoop(): Promise<void> {
    const { signal } = this.stopping
    while (!signal.aborted) {
      await this.task("Cannot sweep", () => this.sweepIfDue(this.options.project()))
      await pause(BEAT, signal)
    }
  }

  private async sweepIfDue(project: Project): Promise<void> {
    const { store, clock } = project
    const { at, cost } = this.last
    const rested = Math.abs(clock() - at)
    const revision = await storeRevision(store)
    const hasChanged = revision === undefined || revision !== this.last.revision
    if (project === this.last.project && rested < restAfter(cost, hasChanged)) return

    const awaySince = rested > restAfter(cost, false) + AWAY ? at : undefined
    if (awaySince !== undefined || Math.abs(clock() - this.recordedAt) >= RECORD_EVERY) {
      const interval = Math.max(RECORD_EVERY, restAfter(cost, false))
      this.recordedAt = (
        await recordSweep(store, (last) => served(last, clock(), interval, awaySince))
      ).lastAt
    }
    if (project !== this.last.project) await adoptRenamedSecrets(project)
    await this.sweep(project)
  }

  private async sweep(project: Project): Promise<void> {
    const { signal } = this.stopping
    const isLookDue =
      !this.observing.isBusy &&
      ((await datasetsToObserve(project, this.latest?.jobs ?? new Map())).length > 0 ||
        (await handoversDue(project)).length > 0)
    if (isLookDue) await endsWithin(this.observing.request(), LOOK_PATIENCE, signal)

    const revision = await storeRevision(project.store)
    const began = performance.now()
    const surveyed = await surveyAndNotify(project)
    this.latest = surveyed
    this.agenda.review(project.plan, surveyed.jobs, project.clock())
    // One sweep that had to wait for the store says little of the next.
    const cost = Math.min(performance.now() - began, 2 * this.last.cost + 5)
    this.last = { at: project.clock(), cost, revision, project }
    if (signal.aborted) return

    this.startDue()
    if (!this.auditing.isBusy && (await unauditedPings.all(project.store)).size > 0) this.audit()
    void this.deliver().then(() => this.beat(project))
    void this.task("Cannot prune", () => pruneIfDue(project, surveyed.jobs.keys(), signal))
  }

  private beat(project: Project): void {
    const { signal } = this.stopping
    if (signal.aborted || Math.abs(project.clock() - this.heartbeatAt) < HEARTBEAT_EVERY) return
    this.heartbeatAt = project.clock()
    void this.task("Cannot send the heartbeat", () => sendHeartbeat(project, signal))
  }

  private async notice(): Promise<void> {
    const standings = [...this.unnoticed.values()]
    this.unnoticed.clear()
    await noticeRuns(this.options.project(), standings)
    void this.deliver()
    await pause(NOTICE_REST, this.stopping.signal)
  }

  /** Datasets are read in a child, so that a slow one holds up nothing here, and no engine stays in this memory. */
  private child(args: readonly string[], signal: AbortSignal): Promise<boolean> {
    const project = this.options.project()
    const env = outsideRunEnvironment(project)
    return startSelf(args, { cwd: project.plan.dir, env, signal, stdio: ["ignore", "ignore", "inherit"] })
      .ended
  }

  private inChild(command: string): Promise<void> {
    const { signal } = this.stopping
    return this.task(`Cannot ${command} datasets`, async () => {
      if (!signal.aborted && !(await this.child([command], signal)))
        await pause(REST_AFTER_FAILED_CHILD, signal)
    })
  }

  private async perform(project: Project, job: JobPlan, run: DueRun, signal: AbortSignal): Promise<boolean> {
    if (job.produces.length > 0) return this.child(["start", JSON.stringify(run)], signal)
    const result = await performDue(project, job, run, { signal, warn: this.options.warn })
    if (result.run && !result.isSpooled) this.ended(result)
    return result.run !== undefined
  }
}
