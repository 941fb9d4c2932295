// `run --ping URL`: the same pipeline on a machine with no store, whose record goes to a server.
import { randomUUID } from "node:crypto"
import { explain, StopgapError } from "../core/errors.ts"
import type { ReportLine } from "../core/job/evidence.ts"
import type { Run } from "../core/job/run.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Redact } from "../core/redaction.ts"
import { type Duration, SECOND } from "../core/time.ts"
import { counted } from "../core/words.ts"
import { parseHttpUrl } from "../host/http.ts"
import { startSelf } from "../host/self.ts"
import { endsWithin } from "../host/turns.ts"
import type { Project, Setting } from "../project.ts"
import { openSqliteStore } from "../store/sqlite.ts"
import { stepsOf } from "./configured-steps.ts"
import { exitCodeFor } from "./exit-code.ts"
import { type OutgoingPing, PingSpool, sendPing } from "./ping-spool.ts"
import { needsStoredState, StateUnavailable } from "./recorder.ts"
import type { RunRequest, RunResult } from "./request.ts"
import { runJob } from "./run-job.ts"
import type { Step } from "./step.ts"

/** Below the 1 MiB that nginx lets through by default. */
const OUTPUT_SENT_BYTES = 512 * 1024
/** Kept beyond the cut and dropped after redaction, so that a secret is not spared by being cut in two. */
const MARGIN = 4 * 1024
/** How long the wrapper outlives its job for the server's sake. */
const PATIENCE: Duration = SECOND

/** Under a name of its own, so that the records spooled for a real store are not imported into this one. */
export async function withoutStore(setting: Setting): Promise<Project> {
  return {
    ...setting,
    plan: { ...setting.plan, project: "--ping" },
    store: await openSqliteStore(":memory:"),
  }
}

/** What the last attempt at the work said, beyond what its row holds. */
class Testimony {
  private readonly lines = new Map<string, string>()
  private chunks: Buffer[] = []
  private keptBytes = 0
  private bytes = 0

  hear(line: ReportLine): void {
    if (line.kind === "cursor" || line.kind === "version")
      this.lines.set(line.kind, `${line.kind} ${line.text}`)
    if (line.kind === "answered" || line.kind === "placeholder") this.lines.set(line.kind, line.kind)
  }

  listen(chunk: Buffer): void {
    this.chunks.push(Buffer.from(chunk))
    this.bytes += chunk.length
    this.keptBytes += chunk.length
    if (this.keptBytes < 2 * OUTPUT_SENT_BYTES) return
    const tail = this.tail()
    this.chunks = [tail]
    this.keptBytes = tail.length
  }

  report({ counts, notes = [], outcome, reason }: Run): string {
    return [
      ...Object.entries(counts).map(([name, value]) => `count ${name} ${value}`),
      ...this.lines.values(),
      ...notes.map((note) => `note ${note}`),
      ...(outcome === "skipped" ? [`skipped ${reason}`] : []),
    ]
      .map((line) => `${line.replace(/[\r\n]+/g, " ")}\n`)
      .join("")
  }

  output(redact: Redact): { text: string; isCut: boolean } {
    const whole = Buffer.from(redact(this.tail().toString()))
    const isCut = this.bytes > OUTPUT_SENT_BYTES + MARGIN
    return { text: whole.toString("utf8", isCut ? MARGIN : 0), isCut }
  }

  private tail(): Buffer {
    return Buffer.concat(this.chunks).subarray(-(OUTPUT_SENT_BYTES + MARGIN))
  }
}

class Reporter {
  private readonly rid = randomUUID()
  private readonly spool: PingSpool
  private readonly stop = new AbortController()
  private testimony = new Testimony()
  private starting: Promise<unknown> | undefined

  constructor(
    private readonly project: Project,
    private readonly base: URL,
    private readonly request: RunRequest,
  ) {
    this.spool = new PingSpool(project, base.origin)
  }

  watching(work: Step): Step {
    return (context) => {
      const testimony = new Testimony()
      this.testimony = testimony
      this.starting ??= this.announce().catch(() => {})
      return work({
        ...context,
        report(line) {
          testimony.hear(line)
          context.report(line)
        },
        listen(source, chunk) {
          testimony.listen(chunk)
          context.listen(source, chunk)
        },
      })
    }
  }

  /** Never rejects. */
  async finish(run: Run): Promise<void> {
    const ping = this.finishPing(run)
    try {
      const dropped = this.spool.add(ping)
      if (dropped > 0)
        this.warn(`Too many records wait for the server; ${counted(dropped, "old one")} had to go.`)
    } catch {
      // With nowhere to keep it, it has this one chance.
      await this.deliver(() => sendPing(this.project, ping, this.stop.signal), "could not be kept either")
      return
    }
    const send = async (): Promise<void> => {
      const refusal = (await this.flush()).get(new URL(ping.url).pathname)
      if (refusal) throw refusal
    }
    if (await this.deliver(send, "is kept on this host, and will be sent again")) return
    startSelf(["resend", this.base.origin], { cwd: "/", detached: true, stdio: "ignore" }).child.unref()
  }

  /** Resolves to whether it went in time, and warns if not. */
  private async deliver(send: () => Promise<void>, fate: string): Promise<boolean> {
    const sent = Promise.resolve(this.starting).then(send)
    const trouble = await endsWithin(sent, PATIENCE).then(
      (hasEnded) => (hasEnded ? undefined : `${this.base.host} is slow to answer.`),
      explain,
    )
    this.stop.abort()
    if (trouble) this.warn(`${trouble} The run's record ${fate}.`)
    return !trouble
  }

  /** Runs beside the work. Earlier records go first, so that the server learns of things in order. */
  private async announce(): Promise<void> {
    const start = this.ping("/start", this.project.clock(), "", { took: 0, reportBytes: 0 })
    await this.flush()
    await sendPing(this.project, start, this.stop.signal)
  }

  private flush(): Promise<Map<string, Error>> {
    return this.spool.flush(
      (error) => this.warn(`A run's record is lost: ${explain(error)}`),
      this.stop.signal,
    )
  }

  private finishPing(run: Run): OutgoingPing {
    const { outcome, reason, startedAt, finishedAt = startedAt } = run
    // A note is the one ping that meets no slot in Healthchecks either.
    if (!this.starting && outcome === "skipped")
      return this.ping("/log", startedAt, "overlap", { took: 0, reportBytes: 0, isOverlap: true })
    const report = this.testimony.report(run)
    const { text, isCut } = this.testimony.output(this.project.secrets.redactor())
    const code = exitCodeFor(run)
    return this.ping(code === 0 ? "" : `/${code}`, finishedAt, report + text, {
      took: finishedAt - startedAt,
      reportBytes: Buffer.byteLength(report),
      unproven: outcome === "unproven" ? reason : undefined,
      isCut,
    })
  }

  private ping(suffix: string, at: number, body: string, note: OutgoingPing["note"]): OutgoingPing {
    const url = new URL(this.base)
    url.pathname = url.pathname.replace(/\/*$/, suffix)
    url.searchParams.set("rid", this.rid)
    const { user, host } = this.request.origin
    return { url: url.href, body, at, note: { ...note, user, host } }
  }

  private warn(message: string): void {
    this.request.warn?.(message)
  }
}

function reporterFor(project: Project, url: string, request: RunRequest): Reporter | undefined {
  try {
    return new Reporter(project, parseHttpUrl(project.secrets.expand(url)), request)
  } catch (error) {
    if (!(error instanceof StopgapError)) throw error
    return void request.warn?.(`--ping: ${explain(error)} The job runs, but is not reported.`)
  }
}

/** Like `runJob`, for a project from `withoutStore`. Nothing that the server does or fails to do changes the outcome. */
export async function runReported(
  project: Project,
  job: JobPlan,
  request: RunRequest,
  url: string,
): Promise<RunResult> {
  if (needsStoredState(job)) {
    throw new StateUnavailable(
      `${job.name} was not run, because --ping has no store for its ${job.cursor ? "cursor" : "period"}.`,
      "Run it without --ping, on a store that both machines share.",
    )
  }
  const reporter = reporterFor(project, url, request)
  if (!reporter) return runJob(project, job, request)
  const work = reporter.watching(stepsOf(project.plan, job, request.steps).work)
  const result = await runJob(project, job, { ...request, steps: { ...request.steps, work } })
  if (result.run) await reporter.finish(result.run)
  return result
}
