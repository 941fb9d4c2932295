import { type Evidence, NO_EVIDENCE, type ReportLine, withLine } from "../core/job/evidence.ts"
import { type LogReader, logReader } from "../core/job/log-rules.ts"
import { LARGEST_BODY_BYTES } from "../core/message.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { figure } from "../core/words.ts"
import type { Capture } from "./capture.ts"
import { type LineSplitter, splitLines } from "./lines.ts"

/** Takes a chunk of a step's output, which is valid only during the call. */
export type Listener = (source: "stdout" | "stderr" | "log", chunk: Buffer) => void

/** Gathers what one attempt at the work says: its report lines, and what the job's rules find in its output. */
export class Transcript {
  private evidence: Evidence = NO_EVIDENCE
  private readonly readLog: LogReader | undefined
  private readonly splitters = new Map<string, LineSplitter>()
  private readonly stdout: Buffer[] = []
  private stdoutBytes = 0

  constructor(
    private readonly job: JobPlan,
    private readonly capture: Capture,
  ) {
    this.readLog = logReader(job)
  }

  readonly report = (line: ReportLine): void => {
    this.evidence = withLine(this.job, this.evidence, line)
  }

  readonly listen: Listener = (source, chunk) => {
    this.capture.add(chunk)
    if (source === "stdout" && this.job.wake) {
      this.stdoutBytes += chunk.length
      if (this.stdoutBytes <= LARGEST_BODY_BYTES) this.stdout.push(Buffer.from(chunk))
    }
    const { readLog } = this
    if (!readLog) return
    const splitter = this.splitters.get(source) ?? splitLines((line) => readLog(line).forEach(this.report))
    this.splitters.set(source, splitter)
    splitter.write(chunk)
  }

  get isSkipped(): boolean {
    return this.evidence.skipped !== undefined
  }

  /** Ends any unfinished line, so that what comes next is read after it. */
  flush(): void {
    for (const splitter of this.splitters.values()) splitter.end()
  }

  close(): { evidence: Evidence; stdout?: string } {
    this.flush()
    if (this.stdoutBytes > LARGEST_BODY_BYTES) {
      const text = `its stdout of ${figure(this.stdoutBytes)} bytes is over the limit of ${figure(LARGEST_BODY_BYTES)} for a wake`
      this.report({ kind: "fault", text })
    }
    return {
      evidence: this.evidence,
      stdout: this.job.wake ? Buffer.concat(this.stdout).toString() : undefined,
    }
  }
}
