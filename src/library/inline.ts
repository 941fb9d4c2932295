import { planFromObject } from "../config/parse.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import { hostZone } from "../host/machine.ts"
import { commitAll } from "../ledger/commit.ts"
import type { Project } from "../project.ts"
import type { Config } from "./config.ts"
import type { SyncFunctions } from "./run.ts"

const FUNCTION_KEYS = ["sync", "synced_if"] as const

/** A plan is plain data, so the config's functions are set aside, by job. */
export function readInline(
  config: Config,
  dir: string,
): { plan: Plan; functions: Map<string, SyncFunctions> } {
  const functions = new Map<string, SyncFunctions>()
  let plain = config
  for (const [name, job] of Object.entries(config.jobs ?? {})) {
    for (const key of FUNCTION_KEYS.filter((key) => typeof job?.[key] === "function")) {
      functions.set(name, { ...functions.get(name), [key]: job[key] })
      plain = { ...plain, jobs: { ...plain.jobs, [name]: { ...plain.jobs?.[name], [key]: undefined } } }
    }
  }
  return { plan: planFromObject(plain, { dir, hostZone: hostZone() }), functions }
}

/** Enough to watch a job and resolve its cursor. Its commands may hold credentials, and its names mean nothing outside. */
function seenFromOutside(job: JobPlan): JobPlan {
  const { name, timezone, grace, timeout, oncePer, finalAfter, cursor, was } = job
  return {
    ...{ name, was, timezone, grace, timeout, oncePer, finalAfter },
    ...{ schedule: [], after: [], reads: [], produces: [], notify: [], counts: {}, retries: 0 },
    expected: [...job.schedule, ...job.expected],
    cursor: cursor && { order: cursor.order, onMismatch: cursor.onMismatch },
  }
}

/** No other process can read an inline config, so the store is told of its jobs. */
export async function rememberJobs(project: Project): Promise<void> {
  const { jobs } = project.plan
  await commitAll(
    project,
    Object.values(jobs).map((job) => ({
      job: seenFromOutside(job),
      event: { kind: "remembered", flags: "library" },
    })),
  )
}
