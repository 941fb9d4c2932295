import { explain } from "../../core/errors.ts"
import { isName } from "../../core/names.ts"
import { UUID } from "../../core/ping.ts"
import type { JobPlan } from "../../core/plan/job.ts"
import { jobStates, rememberedJob, withRememberedJobs } from "../../ledger/states.ts"
import type { Project } from "../../project.ts"
import { countJobs, pingSecrets } from "../../store/pings.ts"
import { jobCalled } from "../../watch/ping-urls.ts"
import { MOST_JOBS_FOR_CREATION } from "../limits.ts"

/** Whom a ping's URL speaks of: a job by its own secret, or by its slug after the project's key. */
export interface Addressee {
  readonly secret: string
  readonly slug?: string
}

export type Lookup = JobPlan | "unknown" | "free-slug" | "ambiguous"

/** Healthchecks' defaults for a check that a ping creates. */
const CREATED_JOB = { expected: "every 1d", grace: "1h" }

function slugOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9_]+/g, "-")
}

/** Finds the job behind a URL. It remembers what it has found, so make a new one whenever that may be out of date. */
export class Directory {
  private readonly found = new Map<string, JobPlan>()
  private readonly configured = new Map<string, JobPlan>()
  private readonly key: string | undefined

  constructor(
    readonly project: Project,
    warn: (message: string) => void,
  ) {
    const expand = (template: string | undefined, setting: string): string | undefined => {
      try {
        return template && project.secrets.expand(template)
      } catch (error) {
        return void warn(`Cannot read ${setting}: ${explain(error)}`)
      }
    }
    this.key = expand(project.plan.pingKey, "ping_key")
    for (const job of Object.values(project.plan.jobs)) {
      const id = expand(job.pingId, `the ping_id of ${job.name}`)
      if (id) this.configured.set(UUID.test(id) ? id.toLowerCase() : id, job)
    }
  }

  /** Without a word with the store. */
  known({ secret, slug }: Addressee): JobPlan | undefined {
    return slug === undefined
      ? (this.found.get(secret) ?? this.configured.get(secret))
      : this.found.get(`${secret}/${slug}`)
  }

  async find({ secret, slug }: Addressee): Promise<Lookup> {
    const job = slug === undefined ? await this.bySecret(secret) : await this.bySlug(secret, slug)
    if (typeof job === "object") this.found.set(slug === undefined ? secret : `${secret}/${slug}`, job)
    return job
  }

  /** The job that `create=1` makes of a free slug, unless there are too many or no job may have that name. */
  async newJob(slug: string): Promise<JobPlan | undefined> {
    const { plan, store } = this.project
    if (!isName(slug) || slug === "__proto__" || (await countJobs(store)) >= MOST_JOBS_FOR_CREATION)
      return undefined
    const { planFromObject } = await import("../../config/parse.ts")
    const { jobs } = planFromObject(
      { jobs: { [slug]: CREATED_JOB } },
      { dir: plan.dir, hostZone: plan.timezone },
    )
    return Object.values(jobs).map((job) => rememberedJob(plan, job))[0]
  }

  private async byName(name: string): Promise<JobPlan | undefined> {
    const { plan, store } = this.project
    const configured = jobCalled(plan, name)
    if (configured) return configured
    const remembered = (await jobStates.get(store, name))?.remembered
    return remembered && rememberedJob(plan, remembered.job)
  }

  private async bySecret(secret: string): Promise<Lookup> {
    const name = (await pingSecrets.get(this.project.store, secret))?.job
    return (name === undefined ? undefined : await this.byName(name)) ?? "unknown"
  }

  private async bySlug(key: string, slug: string): Promise<Lookup> {
    const { plan, store } = this.project
    const owner = key === this.key ? {} : await pingSecrets.get(store, key)
    if (!owner || owner.job !== undefined) return "unknown"
    const exact = await this.byName(slug)
    if (exact) return exact
    const { jobs } = withRememberedJobs(plan, await jobStates.all(store))
    const [job, ...others] = Object.values(jobs).filter(({ name, was }) =>
      [name, ...was].map(slugOf).includes(slug),
    )
    return others.length > 0 ? "ambiguous" : (job ?? "free-slug")
  }
}
