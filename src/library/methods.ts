import { inspect } from "node:util"
import { StopgapError } from "../core/errors.ts"
import type { CursorChoice } from "../core/job/cursor.ts"
import type { Run } from "../core/job/run.ts"
import { named } from "../core/names.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { type Duration, SECOND } from "../core/time.ts"
import { userName } from "../host/machine.ts"
import { originHere } from "../host/origin.ts"
import { deliverDue } from "../outbox/deliver.ts"
import { type Sent, send } from "../outbox/send.ts"
import { runJob } from "../run/run-job.ts"
import { afterRun } from "../watch/after-run.ts"
import { check } from "../watch/check.ts"
import { accept, cursorReport, resolveCursor } from "../watch/decisions.ts"
import { listRuns } from "../watch/history.ts"
import { statusOf } from "../watch/status.ts"
import { survey } from "../watch/survey.ts"
import { runView } from "../watch/views.ts"
import type { Connection } from "./connection.ts"
import type { RunOptions, RunResult, SyncFunctions, WorkFunction } from "./run.ts"
import { stepsFrom, type Thrown } from "./steps.ts"
import type { Outgoing, Stopgap } from "./stopgap.ts"

/** After this long, `send` leaves the backlog ahead of its message to the background. */
const SEND_PATIENCE: Duration = 5 * SECOND

function resultOf(run: Run, { error }: Thrown): RunResult {
  const hasError = error !== undefined && (run.outcome === "failed" || run.outcome === "unsynced")
  return { ...runView(run), ...(hasError && { error }) } as RunResult
}

function run(
  connection: Connection,
  name: string,
  work: WorkFunction | undefined,
  options: RunOptions,
): Promise<RunResult> {
  return connection.use(async (project) => {
    if (work !== undefined && typeof work !== "function")
      throw new StopgapError("The work must be a function.", "Call run(job, work, options).")
    const thrown: Thrown = {}
    const result = await runJob(project, named("job", project.plan.jobs, name), {
      origin: originHere("library"),
      steps: stepsFrom(work, options, thrown),
      force: options.force,
      signal: options.signal,
      warn: connection.warn,
    })
    await afterRun(project, result, async () => connection.deliverSoon())
    // Only the scheduler's claims can be refused without a row.
    return resultOf(result.run as Run, thrown)
  })
}

function sendThrough(connection: Connection, channel: string, message: Outgoing): Promise<Sent> {
  return connection.use(async (project) => {
    const body = typeof message?.body === "string" ? message.body : JSON.stringify(message?.body)
    if (typeof message?.id !== "string" || body === undefined)
      throw new StopgapError(
        "A message needs an id, as text, and a body.",
        "Call send(channel, { id, body }).",
      )
    const until = project.clock() + SEND_PATIENCE
    const sent = await send(project, { channel, id: message.id, body }, { until })
    connection.deliverSoon()
    return sent
  })
}

/** Whatever is not `keep` or `set` would reset the cursor, and a caller in JavaScript has no compiler to catch a typo. */
function checked(choice: CursorChoice): CursorChoice {
  if (choice.action === "keep" || choice.action === "reset") return choice
  if (choice.action === "set" && typeof choice.value === "string" && choice.value) return choice
  throw new StopgapError(
    `${inspect(choice)} is not a decision about a cursor.`,
    'Give the action "keep", "reset", or "set" with a value as text.',
  )
}

/** `functions` are those of an inline config, by job. */
export function methodsOf(connection: Connection, functions: ReadonlyMap<string, SyncFunctions>): Stopgap {
  const dataset = (name: string): DatasetPlan => named("dataset", connection.setting.plan.datasets, name)
  return {
    run: (job, work, options) => run(connection, job, work, { ...functions.get(job), ...options }),
    send: (channel, message) => sendThrough(connection, channel, message),
    flush: () => connection.use((project) => deliverDue(project, { force: true })),
    check: (...names) => connection.use((project) => check(project, names)),
    status: (...names) => connection.use(async (project) => statusOf(await survey(project), names)),
    runs: (job, { limit = 50 } = {}) => connection.use((project) => listRuns(project, job, limit)),
    age: (name) =>
      connection.use(async (project) => {
        const { observeAge } = await import("../measure/age.ts")
        return observeAge(project, dataset(name))
      }),
    diff: (a, b, options) =>
      connection.use(async (project) => {
        const { diffDatasets } = await import("../measure/diff.ts")
        return diffDatasets(project, [dataset(a), dataset(b)], options)
      }),
    async lookup(id, options) {
      if (typeof id !== "string")
        throw new StopgapError("An id is text.", 'Call lookup("1.10"), not lookup(1.10).')
      return (await import("../handover/lookup.ts")).lookup(connection.setting, id, options)
    },
    cursor: (job, decision) =>
      connection.use(async (project) => {
        if (decision) await resolveCursor(project, job, checked(decision), decision.by ?? userName())
        return cursorReport(project, job)
      }),
    accept: (name) => connection.use((project) => accept(project, name)),
    close: () => connection.close(),
  }
}
