import { type Duration, type Instant, MINUTE, SECOND } from "../core/time.ts"
import { served } from "../core/watchfulness.ts"
import { handoversDue } from "../handover/due.ts"
import { pause } from "../host/pause.ts"
import { Chore } from "../host/turns.ts"
import { deliverDue } from "../outbox/deliver.ts"
import type { Project } from "../project.ts"
import { recordSweep, storeRevision } from "../store/sweeps.ts"
import { type JobStanding, noticeRuns } from "./after-run.ts"
import { runChild } from "./children.ts"
import { pingsToAudit } from "./ping-audit.ts"
import { adoptRenamedSecrets } from "./ping-urls.ts"
import { type Survey, survey } from "./survey.ts"
import { datasetsToObserve, LOOK_PATIENCE, pruneIfDue, queueNotices, sendHeartbeat } from "./sweep.ts"
import type { Tasks } from "./tasks.ts"

/** The wall clock is read this often, because no timer knows of sleep or of a clock that was set. */
export const BEAT: Duration = 250
const RECORD_EVERY: Duration = 10 * SECOND
const HEARTBEAT_EVERY: Duration = 30 * SECOND
/** A sweep that is this late was kept away: by sleep, or by a store out of reach. */
const AWAY: Duration = 5 * SECOND
const FIRST_COST_AT_MOST: Duration = 100
const NOTICE_REST: Duration = 100
const REST_AFTER_FAILED_CHILD: Duration = MINUTE

/** Sweeps rest in proportion to their cost: 5% of the time goes to them while things change, 0.3% while nothing does. */
function restAfter(cost: Duration, hasChanged: boolean): Duration {
  return Math.min(30 * SECOND, hasChanged ? Math.max(BEAT, 20 * cost) : Math.max(SECOND, 300 * cost))
}

interface Sweep {
  readonly at: Instant
  /** By the process's own timer, which goes on where the clock has been stopped. */
  readonly began: number
  readonly cost: Duration
  readonly project?: Project
  readonly revision?: string
}

/** The sweeps of `serve`. Whatever may be slow is only set off from here. */
export class Sweeper {
  /** The newest sweep's view. */
  latest: Survey | undefined
  private last: Sweep = { at: 0, began: 0, cost: 0 }
  private recordedAt: Instant = 0
  private resumedAt: Instant = 0
  private heartbeatAt: Instant = 0
  private readonly unnoticed = new Map<string, JobStanding>()

  private readonly observing = this.chore("Cannot look at the datasets", () => this.inChild("observe"))
  private readonly auditing = this.chore("Cannot audit pings", () => this.inChild("audit"))
  private readonly noticing = this.chore("Cannot queue notices", () => this.notice())

  constructor(
    private readonly project: () => Project,
    private readonly tasks: Tasks,
    private readonly onSurvey: (surveyed: Survey) => void,
  ) {}

  async loop(): Promise<void> {
    while (!this.tasks.signal.aborted) {
      await this.tasks.watch("Cannot sweep", this.sweepIfDue(this.project()))
      await pause(BEAT, this.tasks.signal)
    }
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
    return this.tasks.watch("Cannot deliver", deliverDue(this.project(), { signal: this.tasks.signal }))
  }

  private async sweepIfDue(project: Project): Promise<void> {
    const { last } = this
    const at = project.clock()
    const rested = Math.max(Math.abs(at - last.at), performance.now() - last.began)
    const hasChanged = last.revision === undefined || last.revision !== (await storeRevision(project.store))
    if (project === last.project && rested < restAfter(last.cost, hasChanged)) return

    await this.record(project, at, rested > restAfter(last.cost, false) + AWAY ? last.at : undefined)
    if (project !== last.project) await adoptRenamedSecrets(project)
    // Read after the sweep's own record, which is no reason for another sweep.
    const revision = await storeRevision(project.store)
    const began = performance.now()
    await this.sweep(project, at)
    // One sweep that had to wait for the store says little of the next.
    this.last = {
      at,
      began,
      cost: Math.min(performance.now() - began, last.project ? 2 * last.cost + 5 : FIRST_COST_AT_MOST),
      project,
      revision,
    }
  }

  private async record({ store }: Project, at: Instant, awaySince: Instant | undefined): Promise<void> {
    if (awaySince === undefined && Math.abs(at - this.recordedAt) < RECORD_EVERY) return
    const interval = Math.max(RECORD_EVERY, restAfter(this.last.cost, false))
    await recordSweep(store, (earlier) => served(earlier, at, interval, awaySince))
    this.recordedAt = at
    if (awaySince !== undefined) this.resumedAt = at
  }

  private async sweep(project: Project, at: Instant): Promise<void> {
    const surveyed = await survey(project)
    this.latest = surveyed
    this.onSurvey(surveyed)
    await this.startLooks(project, surveyed)
    // After downtime, what is known of the datasets is old. A sleep during the survey has not had its fresh grace.
    const isEarly = this.observing.isBusy && at - this.resumedAt < LOOK_PATIENCE
    if (isEarly || surveyed.now - at > MINUTE) return

    await queueNotices(project, surveyed, at)
    void this.deliver().then(() => this.beat(project))
    void this.tasks.watch("Cannot prune", pruneIfDue(project, surveyed.jobs.keys(), this.tasks.signal))
  }

  private async startLooks(project: Project, { jobs }: Survey): Promise<void> {
    if (!this.auditing.isBusy && (await pingsToAudit(project)).length > 0) this.audit()
    if (this.observing.isBusy) return
    const due = [...(await datasetsToObserve(project, jobs)), ...(await handoversDue(project))]
    if (due.length > 0) void this.observing.request()
  }

  private beat(project: Project): void {
    const { signal } = this.tasks
    if (signal.aborted || Math.abs(project.clock() - this.heartbeatAt) < HEARTBEAT_EVERY) return
    this.heartbeatAt = project.clock()
    void this.tasks.watch("Cannot send the heartbeat", sendHeartbeat(project, signal))
  }

  private async notice(): Promise<void> {
    const standings = [...this.unnoticed.values()]
    this.unnoticed.clear()
    await noticeRuns(this.project(), standings)
    void this.deliver()
    await pause(NOTICE_REST, this.tasks.signal)
  }

  private async inChild(command: string): Promise<void> {
    const { signal } = this.tasks
    if (!(await runChild(this.project(), [command], signal))) await pause(REST_AFTER_FAILED_CHILD, signal)
  }

  private chore(failure: string, work: () => Promise<void>): Chore {
    return new Chore(() => this.tasks.watch(failure, work()))
  }
}
