// What a person decides, from the CLI or the dashboard.
import { StopgapError } from "../core/errors.ts"
import { type CursorChoice, type CursorDecision, cursorFault } from "../core/job/cursor.ts"
import type { JobState } from "../core/job/state.ts"
import { own } from "../core/names.ts"
import type { CursorOrder, CursorRule, JobPlan } from "../core/plan/job.ts"
import { isoTime } from "../core/time.ts"
import { asSentence, figure } from "../core/words.ts"
import { acceptHandover } from "../handover/states.ts"
import { userName } from "../host/machine.ts"
import { commit } from "../ledger/commit.ts"
import { settle, settledJob } from "../ledger/settle.ts"
import { cursorDecisions, jobStates, withRememberedJobs } from "../ledger/states.ts"
import { acceptCopies } from "../measure/copy/memory.ts"
import { acceptDataset } from "../measure/states.ts"
import type { Project } from "../project.ts"
import { deleteRuns } from "../store/runs.ts"
import { checkNames } from "./status.ts"
import { type CursorView, cursorView } from "./views.ts"

const DECISIONS_SHOWN = 100

/** Takes the flagged values of a job or dataset for normal, or a handover's losses for known. Resolves to a sentence for each. */
export async function accept(
  project: Project,
  name: string,
  by: string = userName(),
): Promise<{ accepted: string[] }> {
  const states = await settle(project)
  const plan = withRememberedJobs(project.plan, states)
  const handover = own(plan.handovers, name)
  checkNames(plan, [name])
  const job = own(plan.jobs, name)
  const accepted = Object.entries((job && states.get(name)?.baselines) ?? {}).flatMap(
    ([count, { flagged }]) =>
      flagged ? [`Accepted ${figure(flagged.value)} for the count ${count} of ${name}.`] : [],
  )
  if (job && accepted.length > 0) await commit(project, job, { kind: "accepted" })
  if (own(plan.datasets, name)) accepted.push(...(await acceptDataset(project, name)))
  if (handover) accepted.push(...(await acceptHandover(project, handover, by)))
  accepted.push(...(await acceptCopies(project, name)))
  return { accepted }
}

export interface CursorReport extends CursorView {
  readonly job: string
  readonly order: CursorOrder
  readonly blocked: { readonly version: string; readonly since: string } | null
  /** Newest first. */
  readonly history: readonly (Pick<CursorDecision, "action" | "by"> & {
    at: string
    from: CursorView
    to: CursorView
  })[]
}

async function jobWithCursor(
  project: Project,
  name: string,
): Promise<{ job: JobPlan; rule: CursorRule; state: JobState }> {
  const { job, state } = await settledJob(project, name)
  if (job.cursor) return { job, rule: job.cursor, state }
  throw new StopgapError(
    `The job "${name}" has no cursor.`,
    "Give it one in the config, such as cursor: { order: integer }",
  )
}

export async function cursorReport(project: Project, name: string): Promise<CursorReport> {
  const { rule, state } = await jobWithCursor(project, name)
  const blocked = state.cursor?.blocked
  const decisions = await cursorDecisions.recent(project.store, DECISIONS_SHOWN, name)
  return {
    job: name,
    order: rule.order,
    ...cursorView(state.cursor),
    blocked: blocked ? { version: blocked.version, since: isoTime(blocked.since) } : null,
    history: decisions.map(({ at, body }) => ({
      at: isoTime(at),
      ...body,
      from: cursorView(body.from),
      to: cursorView(body.to),
    })),
  }
}

export async function resolveCursor(
  project: Project,
  name: string,
  choice: CursorChoice,
  by: string,
): Promise<void> {
  const { job, rule, state } = await jobWithCursor(project, name)
  const fault = choice.action === "set" && cursorFault(rule.order, choice.value)
  if (fault) throw new StopgapError(asSentence(fault), "Nothing was changed.")
  if (choice.action === "keep" && !state.cursor?.blocked) {
    throw new StopgapError(
      `${name} is not blocked, so there is nothing to resolve.`,
      "To move its cursor, set or reset it.",
    )
  }
  const { refused } = await commit(project, job, { kind: "cursor-decided", choice, by })
  if (refused)
    throw new StopgapError(
      `${name} is running, and reads from its cursor.`,
      "Try again when the run has ended.",
    )
}

/** Removes a job that is not in the config, with its runs. */
export async function forgetJob(project: Project, name: string): Promise<void> {
  if (own(project.plan.jobs, name))
    throw new StopgapError(`${name} is in the config.`, "Remove it there first.")
  if (!(await settle(project)).has(name)) await settledJob(project, name)
  await project.store.transaction(async (tx) => {
    await jobStates.lock(tx, [name])
    await jobStates.remove(tx, [name])
    await deleteRuns(tx, name)
  })
}
