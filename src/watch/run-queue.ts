import { setMaxListeners } from "node:events"
import { explain } from "../core/errors.ts"
import { graphOf } from "../core/graph.ts"
import { own } from "../core/names.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { Project } from "../project.ts"
import { type Dispatcher, type DueRun, slotOf, stillDue } from "./due-run.ts"

const DEFAULT_CONCURRENCY = 64
/** The run itself, and one that records an overlap or waits for it to end. */
const MOST_UNDER_WAY_PER_JOB = 2

export function concurrencyOf(plan: Plan): number {
  return plan.concurrency ?? DEFAULT_CONCURRENCY
}

export interface RunQueueOptions {
  readonly project: () => Project
  /** Runs one to its end, and resolves to whether it left a row. */
  readonly perform: (project: Project, job: JobPlan, run: DueRun, signal: AbortSignal) => Promise<boolean>
  readonly warn: (message: string) => void
  /** Default: the config's `concurrency`. */
  readonly limit?: number
}

interface Waiting {
  run: DueRun
  readonly onEnd: (() => void)[]
}

/** Starts due runs on this machine, a limited number at once and in the order given. A job waits at most once. */
export class RunQueue implements Dispatcher {
  private readonly waiting = new Map<string, Waiting>()
  private readonly underWay = new Map<string, Map<DueRun, Promise<void>>>()
  private readonly stop = new AbortController()
  private isClosed = false

  constructor(private readonly options: RunQueueOptions) {
    setMaxListeners(0, this.stop.signal)
  }

  /** The names of the jobs under way. */
  get running(): string[] {
    return [...this.underWay.keys()]
  }

  async dispatch(run: DueRun): Promise<void> {
    void this.run(run)
  }

  /** Resolves when the run has ended, or has turned out not to be due. Never rejects. */
  run(run: DueRun): Promise<void> {
    const slot = slotOf(run.claim)
    if (this.isClosed) return Promise.resolve()
    const siblings = this.underWay.get(run.job)
    if (siblings) {
      const isOffered = run.claim && [...siblings.keys()].some(({ claim }) => slotOf(claim) >= slot)
      // An overlap is only a row, so it does not wait for room.
      return isOffered || siblings.size >= MOST_UNDER_WAY_PER_JOB ? Promise.resolve() : this.start(run)
    }
    return new Promise((resolve) => {
      const entry = this.waiting.get(run.job) ?? { run, onEnd: [] }
      // A person's run stands, and meets the slot when it starts.
      if (entry.run.claim) entry.run = run
      entry.onEnd.push(resolve)
      this.waiting.set(run.job, entry)
      this.startWaiting()
    })
  }

  async idle(): Promise<void> {
    while (this.underWay.size > 0)
      await Promise.all([...this.underWay.values()].flatMap((runs) => [...runs.values()]))
  }

  /** Starts nothing more, and resolves when the runs under way have ended. What was waiting stays due in the store. */
  close(): Promise<void> {
    this.isClosed = true
    for (const { onEnd } of this.waiting.values()) for (const resolve of onEnd) resolve()
    this.waiting.clear()
    return this.idle()
  }

  /** Ends the runs under way: their processes get TERM, then KILL. */
  abort(): void {
    this.stop.abort()
  }

  private startWaiting(): void {
    const limit = this.options.limit ?? concurrencyOf(this.options.project().plan)
    for (const [name, { run, onEnd }] of this.waiting) {
      if (this.underWay.size >= limit) return
      this.waiting.delete(name)
      void this.start(run).then(() => onEnd.map((resolve) => resolve()))
    }
  }

  private start(run: DueRun): Promise<void> {
    const siblings = this.underWay.get(run.job) ?? new Map()
    const ended = this.perform(run).then((followers) => {
      siblings.delete(run)
      if (siblings.size === 0) this.underWay.delete(run.job)
      for (const { name } of followers) void this.run({ job: name, claim: { after: true } })
      this.startWaiting()
    })
    this.underWay.set(run.job, siblings.set(run, ended))
    return ended
  }

  /** Resolves to the jobs that this run may have made due. */
  private async perform(offered: DueRun): Promise<JobPlan[]> {
    const project = this.options.project()
    const job = own(project.plan.jobs, offered.job)
    try {
      const run = job && (await stillDue(project, job, offered))
      if (!job || !run || !(await this.options.perform(project, job, run, this.stop.signal))) return []
      // Its own upstream may have ended again meanwhile.
      return [...graphOf(project.plan).followersOf(job.name), ...(job.after.length > 0 ? [job] : [])]
    } catch (error) {
      this.options.warn(`Could not start ${offered.job}: ${explain(error)}`)
      return []
    }
  }
}
