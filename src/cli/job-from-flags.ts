import { messageOf, StopgapError } from "../core/errors.ts"
import { own } from "../core/names.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import { resolvePath } from "../host/paths.ts"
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
    log: log && resolvePath(process.cwd(), log),
    fail_if: failIf,
    skip_if: skipIf,
  }
}

/** A complaint about a config key, as one about the flag that stood for it. */
function inTermsOfFlags(complaint: string, name: string): string {
  return complaint
    .replaceAll(`jobs.${name}.`, "--")
    .replaceAll(`jobs.${name} `, `"${name}" `)
    .replace(/^--([a-z_]+)\S*/gm, (_, key: string) =>
      key === "counts" ? "--count" : `--${key.replace("_", "-")}`,
    )
}

async function parsed(plan: Plan, name: string, entry: object): Promise<JobPlan> {
  const { planFromObject } = await import("../config/parse.ts")
  try {
    const { jobs } = planFromObject({ jobs: { [name]: entry } }, { dir: plan.dir, hostZone: plan.timezone })
    const job = own(jobs, name)
    if (job) return job
  } catch (error) {
    throw new StopgapError(inTermsOfFlags(messageOf(error), name))
  }
  throw new StopgapError(`"${name}" cannot be a job's name.`, "Choose another.")
}

/** One run by hand with a --timeout must not end the watch that the cron line's --expected began. */
function withSchedule(job: JobPlan, known: JobPlan | undefined): JobPlan {
  if (!known?.expected.length || job.expected.length > 0) return job
  const { expected, grace, timezone, declaredZone } = known
  return { ...job, expected, grace: job.grace ?? grace, ...(!job.declaredZone && { timezone, declaredZone }) }
}

/** A cron line that still has the name from before a `was` must not start a second job, with no cursor or period. */
export function presentName({ jobs }: Plan, name: string): string {
  return own(jobs, name) ? name : (Object.values(jobs).find(({ was }) => was.includes(name))?.name ?? name)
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
  const job = withSchedule(await parsed(plan, name, entry), known?.job)
  return { job: rememberedJob(plan, job), remember: hasFlags ? signature : "" }
}
