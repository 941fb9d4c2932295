import { readFileSync } from "node:fs"
import { type Ending, succeeded } from "../core/ending.ts"
import { messageOf } from "../core/errors.ts"
import { fitToStore, type ReportLine } from "../core/job/evidence.ts"
import type { Work } from "../core/job/state.ts"
import { SECOND } from "../core/time.ts"
import { resolvePath } from "../host/paths.ts"
import { pause } from "../host/pause.ts"
import type { Capture } from "./capture.ts"
import type { Step, StepContext } from "./step.ts"
import { Transcript } from "./transcript.ts"

/** A step's context, less what each attempt supplies for itself. */
export type RunContext = Omit<StepContext, "report" | "listen">

/** Tries again after a failure, as often as `retries` allows. Neither a missing program nor a request to stop is tried again. */
export async function withRetries<Result extends { readonly ending: Ending }>(
  { job, signal, relay }: RunContext,
  attempt: (number: number) => Promise<Result>,
  isFinal: (result: Result) => boolean = () => false,
): Promise<Result> {
  for (let number = 1; ; number++) {
    const result = await attempt(number)
    const { ending } = result
    if (succeeded(ending) || ending.kind === "unstartable" || number > job.retries || isFinal(result))
      return result
    if (!relay?.received) await pause(job.retryDelay ?? SECOND, signal)
    if (signal.aborted || relay?.received) return result
  }
}

function placeholderLine({ job, project }: RunContext): ReportLine | undefined {
  if (!job.placeholder) return undefined
  try {
    const text = readFileSync(resolvePath(project.plan.dir, job.placeholder.file), "utf8")
    return text.includes(job.placeholder.contains) ? { kind: "placeholder" } : undefined
  } catch (error) {
    return {
      kind: "fault",
      text: `${job.placeholder.file} could not be read to see if it is a placeholder: ${messageOf(error)}`,
    }
  }
}

/** Runs `step`, then reads what it added to the job's `log`. */
async function withLog(
  context: RunContext,
  transcript: Transcript,
  step: () => Promise<Ending>,
): Promise<Ending> {
  const { job, project, relay } = context
  if (!job.log) return step()
  const unreadable = (error: unknown): undefined => {
    transcript.report({ kind: "fault", text: `its log could not be read: ${messageOf(error)}` })
  }
  const { markLogs } = await import("./appended.ts")
  const appended = await markLogs(resolvePath(project.plan.dir, job.log), relay !== undefined).catch(
    unreadable,
  )
  const ending = await step()
  try {
    for await (const file of appended?.() ?? []) {
      transcript.flush()
      for await (const chunk of file) transcript.listen("log", chunk)
    }
  } catch (error) {
    unreadable(error)
  }
  return ending
}

/** One attempt. Each starts with no evidence, so that a failed one leaves no count or cursor behind. */
export async function attemptWork(
  step: Step,
  context: RunContext,
  capture: Capture,
): Promise<Pick<Work, "ending" | "evidence" | "stdout">> {
  const transcript = new Transcript(context.job, capture)
  const { report, listen } = transcript
  const openCursor: StepContext["openCursor"] = (version) => {
    report({ kind: "version", text: version })
    return context.openCursor(version)
  }
  const ending = await withLog(context, transcript, () => step({ ...context, report, listen, openCursor }))
  transcript.flush()
  const placeholder = succeeded(ending) && !transcript.isSkipped ? placeholderLine(context) : undefined
  if (placeholder) report(placeholder)

  const { evidence, stdout } = transcript.close()
  const redact = context.project.secrets.redactor()
  return {
    ending: "cause" in ending ? { ...ending, cause: redact(ending.cause) } : ending,
    evidence: fitToStore(evidence, redact),
    stdout: stdout && redact(stdout),
  }
}
