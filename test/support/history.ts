import { newId } from "../../src/core/ids.ts"
import { type Evidence, NO_EVIDENCE } from "../../src/core/job/evidence.ts"
import { commit } from "../../src/ledger/commit.ts"
import type { Project } from "../../src/project.ts"

export interface PastRun extends Partial<Evidence> {
  exit?: number
  took?: number
  output?: string
  unsynced?: boolean
}

/** Records a run that began at `at`, through the one commit path, without starting anything. */
export async function recordRun(project: Project, name: string, at: string | number, past: PastRun = {}) {
  const { exit = 0, took = 1000, output, unsynced, ...evidence } = past
  const startedAt = new Date(at).getTime()
  const run = { id: newId(startedAt), startedAt, trigger: "cron" as const }
  const job = project.plan.jobs[name]
  const then = { ...project, clock: () => startedAt + took }
  const work = {
    startedAt,
    ending: { kind: "exited" as const, code: exit },
    evidence: { ...NO_EVIDENCE, ...evidence },
  }
  await commit(then, job, { kind: "seen" })
  await commit(then, job, {
    kind: "finished",
    run,
    work,
    finishedAt: startedAt + took,
    setback: unsynced ? { outcome: "unsynced", reason: "the sync exited 1" } : undefined,
    output: output ? { head: output, tail: "", bytes: output.length } : undefined,
  })
  return run.id
}
