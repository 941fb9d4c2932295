import { StopgapError } from "../core/errors.ts"
import { own } from "../core/names.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import { jobStates, rememberedJob } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { warn } from "./render/terminal.ts"

/** The flags of `run` that stand for a job's config keys. */
export interface JobFlags {
  readonly expected?: readonly string[]
  readonly grace?: string
  readonly timezone?: string
  readonly timeout?: string
  readonly retries?: string
  readonly count?: readonly string[]
  readonly log?: string
  readonly failIf?: string
  readonly skipIf?: string
}

function asConfig({
  expected,
  grace,
  timezone,
  timeout,
  retries,
  count,
  log,
  failIf,
  skipIf,
}: JobFlags): object {
  const counts = count?.map((written) => {
    const [name = "", pattern] = written.split(/=(.*)/s)
    return [name, { from_log: pattern }]
  })
  return {
    expected,
    grace,
    timezone,
    timeout,
    retries,
    counts: counts && Object.fromEntries(counts),
    log,
    fail_if: failIf,
    skip_if: skipIf,
  }
}

async function parsed(plan: Plan, name: string, entry: object): Promise<JobPlan> {
  const { planFromObject } = await import("../config/parse.ts")
  const [job] = Object.values(
    planFromObject({ jobs: { [name]: entry } }, { dir: plan.dir, hostZone: plan.timezone }).jobs,
  )
  if (!job) throw new StopgapError(`"${name}" cannot be a job's name.`, "Choose another.")
  return job
}

/** A flag on a job of the config counts for this run alone. */
async function overridden(plan: Plan, job: JobPlan, flags: JobFlags): Promise<JobPlan> {
  const given = await parsed(plan, job.name, asConfig(flags))
  const isOtherSchedule = flags.expected && String(given.expected) !== String(job.expected)
  if (isOtherSchedule) warn(`--expected is ignored, because ${job.name} is in the config. Set it there.`)
  return {
    ...job,
    timeout: given.timeout ?? job.timeout,
    retries: flags.retries === undefined ? job.retries : given.retries,
    counts: { ...job.counts, ...given.counts },
    log: given.log ?? job.log,
    failIf: given.failIf ?? job.failIf,
    skipIf: given.skipIf ?? job.skipIf,
  }
}

/**
 * The job to run. One that is not in the config is made from the flags and remembered, so that a later run without
 * flags is the same job, and one with the same flags need not load the schema. `remember` is set when they are new.
 */
export async function jobFromFlags(
  { plan, store }: Project,
  name: string,
  flags: JobFlags,
): Promise<{ job: JobPlan; remember?: string }> {
  const entry = asConfig(flags)
  const hasFlags = JSON.stringify(entry) !== "{}"
  const configured = own(plan.jobs, name)
  if (configured) return { job: hasFlags ? await overridden(plan, configured, flags) : configured }

  const signature = JSON.stringify([entry, plan.timezone])
  // The pipeline deals with a store that is out of reach.
  const known = (await jobStates.get(store, name).catch(() => undefined))?.remembered
  if (known && (!hasFlags || known.flags === signature)) return { job: rememberedJob(plan, known.job) }
  return { job: rememberedJob(plan, await parsed(plan, name, entry)), remember: hasFlags ? signature : "" }
}
