import type { JobPlan } from "../core/plan/job.ts"
import type { Duration } from "../core/time.ts"
import { pause } from "../host/pause.ts"
import { endsWithin } from "../host/turns.ts"
import type { Project } from "../project.ts"
import { Agenda } from "./agenda.ts"
import { runChild } from "./children.ts"
import { type Dispatcher, type DueRun, performDue, thisMachine } from "./due-run.ts"
import { RunQueue } from "./run-queue.ts"
import { sharedDispatcher } from "./shared-dispatcher.ts"
import { BEAT, Sweeper } from "./sweeper.ts"
import { Tasks } from "./tasks.ts"

/** Keeps watch for `serve`. The scheduler has a loop of its own, so that a start never waits for a sweep. */
export class Watcher {
  readonly queue: RunQueue
  readonly sweeper: Sweeper
  private readonly agenda: Agenda
  private readonly tasks: Tasks
  private dispatcher: Dispatcher

  /** `project` gives it as the config now stands. */
  constructor(
    private readonly project: () => Project,
    private readonly warn: (message: string) => void,
  ) {
    this.tasks = new Tasks(warn)
    this.agenda = new Agenda(thisMachine(project().clock))
    this.queue = new RunQueue({ project, warn, perform: (...run) => this.perform(...run) })
    this.dispatcher = this.queue
    this.sweeper = new Sweeper(project, this.tasks, ({ plan, jobs, now }) => {
      this.agenda.review(plan, jobs, now)
      this.startDue()
    })
  }

  start(): void {
    this.dispatcher = sharedDispatcher(this.project, this.queue, this.warn)
    void this.tasks.watch("The scheduler stopped", this.loop())
    void this.tasks.watch("The sweeps stopped", this.sweeper.loop())
  }

  /** Gives the runs under way `patience` to end, or until `hurry` aborts, and then ends them. */
  async close(patience: Duration, hurry?: AbortSignal): Promise<void> {
    this.tasks.stop()
    const closed = Promise.all([this.queue.close(), this.dispatcher.close()])
    if (!(await endsWithin(closed, patience, hurry))) this.queue.abort()
    await closed
  }

  /** Resolves once the sweeps, deliveries and child processes that `close` has stopped are over. */
  idle(): Promise<void> {
    return this.tasks.idle()
  }

  private async loop(): Promise<void> {
    while (!this.tasks.signal.aborted) {
      this.startDue()
      await pause(Math.max(0, Math.min(BEAT, this.agenda.nextAt - this.project().clock())), this.tasks.signal)
    }
  }

  private startDue(): void {
    if (this.tasks.signal.aborted) return
    for (const run of this.agenda.take(this.project().clock()))
      void this.tasks.watch("Cannot hand over a run", this.dispatcher.dispatch(run))
  }

  private async perform(project: Project, job: JobPlan, run: DueRun, signal: AbortSignal): Promise<boolean> {
    if (job.produces.length > 0) return runChild(project, ["start", JSON.stringify(run)], signal)
    const result = await performDue(project, job, run, { signal, warn: this.warn })
    if (result.run && !result.isSpooled) this.sweeper.ended(result)
    return result.run !== undefined
  }
}
