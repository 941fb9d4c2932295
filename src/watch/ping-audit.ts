import { isForHost } from "../core/job/due.ts"
import type { Setback } from "../core/job/event.ts"
import type { JobState } from "../core/job/state.ts"
import { judgeWork } from "../core/job/verdict.ts"
import { finishOf, type PingReport, pinnedReport } from "../core/ping.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { byCodePoint } from "../core/words.ts"
import { hostName } from "../host/machine.ts"
import { commit } from "../ledger/commit.ts"
import { jobStates } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { auditDatasets } from "../run/audit.ts"
import { writeStamp } from "../run/stamp.ts"
import { unauditedPings } from "../store/pings.ts"
import { afterRun } from "./after-run.ts"
import { jobCalled } from "./ping-urls.ts"

async function setbackOf(
  project: Project,
  job: JobPlan,
  state: JobState,
  report: PingReport,
): Promise<Setback | undefined> {
  const { run, work } = finishOf(job, report, state)
  if (judgeWork(job, state, work).outcome !== "ok") return undefined
  const setback =
    (await auditDatasets(project, job, run, "work")) ?? (await auditDatasets(project, job, run, "sync"))
  return setback && { ...setback, reason: project.secrets.redactor()(setback.reason) }
}

async function auditPing(project: Project, job: JobPlan, key: string): Promise<void> {
  const before = (await jobStates.get(project.store, job.name)) ?? {}
  // Read after the state: whoever has closed the run since had pinned the report first.
  const waiting = await unauditedPings.get(project.store, key)
  if (!waiting) return
  const report = pinnedReport(waiting.report, before)
  await unauditedPings.put(project.store, [[key, { ...waiting, report }]])
  const setback = await setbackOf(project, job, before, report)
  const { state, run, answered } = await commit(project, job, {
    ...finishOf(job, report, before),
    setback,
    isLate: true,
  })
  if (run && answered) writeStamp(project.plan, job, state, run)
  await afterRun(project, { job, state, isSpooled: false })
}

/** The finish pings that wait, oldest first. Any node may have taken one, but only a dataset's host can read it. */
export async function pingsToAudit({ plan, store }: Project): Promise<[key: string, { job: string }][]> {
  const isReadableHere = (dataset: string): boolean => isForHost(plan.datasets[dataset] ?? {}, hostName())
  return [...(await unauditedPings.all(store))]
    .filter(([, { job }]) => jobCalled(plan, job)?.produces.every(isReadableHere) ?? true)
    .sort(([a], [b]) => byCodePoint(a, b))
}

/** Audits the datasets of the runs that pings have reported, and commits those runs. Doing one twice is harmless. */
export async function auditPings(project: Project): Promise<void> {
  for (const [key, { job: name }] of await pingsToAudit(project)) {
    const job = jobCalled(project.plan, name)
    if (job) await auditPing(project, job, key)
    await unauditedPings.remove(project.store, [key])
  }
}
