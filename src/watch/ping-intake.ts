import { SUCCESS, succeeded } from "../core/ending.ts"
import { explain } from "../core/errors.ts"
import type { Applied } from "../core/job/event.ts"
import type { JobState } from "../core/job/state.ts"
import { finishOf, interimOf, type PingReport, reservationOf, runEndedBy } from "../core/ping.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Redact } from "../core/redaction.ts"
import { shortened } from "../core/words.ts"
import { GroupWriter } from "../host/group.ts"
import { commitAll, type Submission } from "../ledger/commit.ts"
import type { Project } from "../project.ts"
import { type Ping, reportOf, startOf } from "../run/pinged.ts"
import { writeStamp } from "../run/stamp.ts"
import type { Entry } from "../store/history.ts"
import { pingNotes, unauditedPings } from "../store/pings.ts"
import type { JobStanding } from "./after-run.ts"

const MOST_OPEN_RUNS = 100
const LONGEST_NOTE = 10_000

export interface IntakeOptions {
  readonly project: () => Project
  readonly ended: (standing: JobStanding) => void
  /** Hears that a ping waits for the audit of its job's datasets. */
  readonly audit: () => void
  readonly warn: (message: string) => void
}

/** All that a group of pings writes. */
class Writes {
  readonly submissions: Submission[] = []
  readonly notes: Entry<string>[] = []
  readonly unaudited = new Map<string, { job: string; report: PingReport }>()

  constructor(private readonly redact: Redact) {}

  add(ping: Ping): void {
    const { job, says, wrapper, receivedAt } = ping
    if (ping.isNewJob) this.submissions.push({ job, event: { kind: "remembered", flags: "ping" } })
    if (wrapper?.isOverlap) {
      this.submissions.push({ job, event: { kind: "overlapped", run: startOf(ping), isLate: true } })
    } else if (says === "start") {
      this.submissions.push({ job, event: { kind: "started", run: startOf(ping) } })
      this.addInterim(ping)
    } else if (says === "log") {
      const body = shortened(this.redact(ping.body?.toString() ?? ""), LONGEST_NOTE)
      this.notes.push({ subject: job.name, at: receivedAt, body })
      this.addInterim(ping)
    } else {
      this.addFinish(job, reportOf(ping, says, this.redact))
    }
  }

  private addInterim(ping: Ping): void {
    if (!ping.body) return
    const { job } = ping
    const report = reportOf(ping, SUCCESS, this.redact)
    this.submissions.push({ job, event: { kind: "seen" }, fit: (state) => interimOf(job, report, state) })
  }

  private addFinish(job: JobPlan, report: PingReport): void {
    const { event } = report
    if (job.produces.length === 0 || !succeeded(event.work.ending)) {
      this.submissions.push({
        job,
        event,
        fit: (state) => finishOf(job, report, state),
        isFresh: !report.hasRunId,
      })
      return
    }
    // The run shows as running until its datasets are audited.
    const started = { kind: "started", run: event.run } as const
    this.submissions.push({
      job,
      event: started,
      fit: (state) => (runEndedBy(report, state) ? { kind: "seen" } : started),
    })
    this.submissions.push({ job, event: { kind: "seen" }, fit: (state) => reservationOf(report, state) })
    this.unaudited.set(`${event.finishedAt} ${event.run.id}`, { job: job.name, report })
  }
}

/** Starts that never finish would otherwise grow a job's state without end. */
function oldestStartsLost(job: JobPlan, { open = [] }: JobState): Submission[] {
  const reason = `no finish came before ${MOST_OPEN_RUNS} later starts`
  return open
    .slice(0, -MOST_OPEN_RUNS)
    .filter(({ holder }) => !holder)
    .map(({ start }) => ({ job, event: { kind: "lost", runId: start.id, reason } }))
}

/** Puts pings on disk, in groups. */
export class PingIntake {
  private readonly groups = new GroupWriter((pings: readonly Ping[]) => this.write(pings))

  constructor(private readonly options: IntakeOptions) {}

  /** Resolves once the ping is on disk. */
  take(ping: Ping): Promise<void> {
    return this.groups.add(ping).written
  }

  idle(): Promise<void> {
    return this.groups.idle()
  }

  private async write(pings: readonly Ping[]): Promise<void> {
    const project = this.options.project()
    const writes = new Writes(project.secrets.redactor())
    for (const ping of pings) writes.add(ping)
    const { submissions, notes, unaudited } = writes
    const results = submissions.length > 0 ? await commitAll(project, submissions) : []
    await pingNotes.append(project.store, notes)
    await unauditedPings.put(project.store, unaudited)
    if (unaudited.size > 0) this.options.audit()
    await this.followUp(project, submissions, results)
  }

  private async followUp(
    project: Project,
    submissions: readonly Submission[],
    results: readonly Applied[],
  ): Promise<void> {
    const crowded = new Map<JobPlan, JobState>()
    const answered = new Map<JobPlan, Applied>()
    submissions.forEach(({ job, event }, index) => {
      const applied = results[index] as Applied
      if (event.kind === "finished") this.options.ended({ job, state: applied.state })
      if (applied.answered && job.stamp) answered.set(job, applied)
      if ((applied.state.open?.length ?? 0) > MOST_OPEN_RUNS) crowded.set(job, applied.state)
    })
    // The pings are on disk, whatever becomes of the rest.
    try {
      if (crowded.size > 0)
        await commitAll(
          project,
          [...crowded].flatMap((entry) => oldestStartsLost(...entry)),
        )
      for (const [job, { state, run }] of answered) if (run) writeStamp(project.plan, job, state, run)
    } catch (error) {
      this.options.warn(`Cannot follow up a ping: ${explain(error)}`)
    }
  }
}
