import { appendFileSync, mkdirSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import { type Day, dayOf, instantReaching } from "../core/calendar.ts"
import { StopgapError } from "../core/errors.ts"
import type { Trigger } from "../core/job/run.ts"
import { named } from "../core/names.ts"
import { scheduleOf } from "../core/schedule/slots.ts"
import { DAY, type Instant } from "../core/time.ts"
import { asSentence } from "../core/words.ts"
import { type RetireReport, retire } from "../handover/retire.ts"
import { originHere } from "../host/origin.ts"
import type { Environment } from "../host/paths.ts"
import { captureCommand } from "../host/shell.ts"
import type { Stopgap } from "../library/stopgap.ts"
import { deliverDue } from "../outbox/deliver.ts"
import type { Project } from "../project.ts"
import { runJob } from "../run/run-job.ts"
import { afterRun } from "../watch/after-run.ts"
import { ENV_FILE, PERSON } from "./folder.ts"
import type { Scene, Verdict } from "./story.ts"
import type { Action, Timeline } from "./timeline.ts"

export interface Production {
  readonly project: Project
  /** The library, on the same project. */
  readonly stopgap: Stopgap
  readonly timeline: Timeline
  /** Called when the demo ends, after the dashboard has been served. */
  readonly cleanups: Action[]
}

/** What a story can do. All that it shows is Stopgap's own answer at that time. */
export class Stage {
  readonly scenes: Scene[] = []
  readonly stopgap: Stopgap
  readonly timeline: Timeline
  private readonly project: Project

  constructor(
    private readonly example: string,
    private readonly production: Production,
  ) {
    this.project = production.project
    this.stopgap = production.stopgap
    this.timeline = production.timeline
  }

  dayOf(time: Instant): Day {
    return dayOf(time, this.project.plan.timezone)
  }

  day(daysAgo: number): Day {
    return dayOf(Date.parse(this.dayOf(this.timeline.end)) - daysAgo * DAY, "UTC")
  }

  /** `clock` is such as "07:00". */
  time(daysAgo: number, clock: string): Instant {
    return instantReaching(Date.parse(`${this.day(daysAgo)}T${clock}Z`), this.project.plan.timezone)
  }

  /** The times at which a job is expected during the month. */
  slots(job: string): Instant[] {
    const schedule = scheduleOf(named("job", this.project.plan.jobs, job))
    const slots: Instant[] = []
    const { start, end } = this.timeline
    for (let slot = schedule.next(start); slot !== undefined && slot <= end; slot = schedule.next(slot))
      slots.push(slot)
    return slots
  }

  at(time: Instant, action: Action): void {
    this.timeline.at(time, action)
  }

  atTheEnd(action: Action): void {
    this.timeline.at(this.timeline.end, action)
  }

  afterwards(cleanup: Action): void {
    this.production.cleanups.push(cleanup)
  }

  path(name: string): string {
    return join(this.project.plan.dir, name)
  }

  write(name: string, text: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true })
    writeFileSync(this.path(name), text)
  }

  /** In place of the example's own `env_file`. */
  setVariable(name: string, value: string): void {
    appendFileSync(this.path(ENV_FILE), `${name}=${value}\n`)
  }

  environment(): Environment {
    return this.project.secrets.environment()
  }

  /** One of the example's own modules. */
  load<Module>(name: string): Module {
    return createRequire(this.path(name))(this.path(name))
  }

  async sh(command: string, input?: string): Promise<void> {
    const { plan, secrets } = this.project
    const { problem } = await captureCommand(command, { cwd: plan.dir, env: secrets.environment(), input })
    if (problem) throw new StopgapError(`In the ${this.example} example, \`${command}\` ${problem}.`)
  }

  /** Runs a job's own command, as `stopgap run` would with these further variables. */
  async run(job: string, trigger: Trigger = "cron", variables: Environment = {}): Promise<Verdict> {
    const { plan, secrets } = this.project
    const environment = (): Environment => ({ ...secrets.environment(), ...variables })
    const project = { ...this.project, secrets: { ...secrets, environment } }
    const result = await runJob(project, named("job", plan.jobs, job), { origin: originHere(trigger) })
    await afterRun(project, result, deliverDue)
    const { outcome = "", reason = "" } = result.run ?? {}
    const startsWithName = Object.keys(plan.datasets).some((name) => reason.startsWith(`${name} `))
    return { code: outcome, sentence: startsWithName ? `${reason}.` : asSentence(reason) }
  }

  retire(handover: string): Promise<RetireReport> {
    return retire(this.project, handover, { by: PERSON })
  }

  async findings(subject: string): Promise<Verdict[]> {
    const { findings } = await this.stopgap.status(subject)
    return findings.map(({ code, withAges }) => ({ code, sentence: withAges }))
  }

  /** How `status` describes a job: by its period and next run if it has periods, otherwise by its activity. */
  async standing(job: string): Promise<Verdict[]> {
    const { jobs } = await this.stopgap.status(job)
    return jobs.map(({ period, nextRun, activity, lastOutcome }) =>
      period
        ? { code: period.state, sentence: nextRun }
        : {
            code: activity.kind === "not-started" ? "missed" : String(lastOutcome),
            sentence: activity.sentence,
          },
    )
  }

  show(happening: string, verdicts: readonly Verdict[]): void {
    this.scenes.push({ example: this.example, happening, verdicts })
  }
}
