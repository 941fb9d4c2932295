import { randomBytes, randomUUID } from "node:crypto"
import { own } from "../core/names.ts"
import { UUID } from "../core/ping.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { Project } from "../project.ts"
import { pingSecrets } from "../store/pings.ts"
import type { Transaction } from "../store/port.ts"

export interface PingUrls {
  /** For Healthchecks' protocol. */
  readonly url: string
  /** For Uptime Kuma's. */
  readonly pushUrl: string
}

/** The job of the config that has this name, or had it. */
export function jobCalled(plan: Plan, name: string): JobPlan | undefined {
  return own(plan.jobs, name) ?? Object.values(plan.jobs).find(({ was }) => was.includes(name))
}

/** Holds all secrets until the transaction ends, and brings each under its job's present name. */
async function lockSecrets(tx: Transaction, plan: Plan): Promise<Map<string, { job?: string }>> {
  await pingSecrets.lock(tx, ["all"])
  const stored = await pingSecrets.all(tx)
  const renames = new Map(Object.values(plan.jobs).flatMap(({ name, was }) => was.map((old) => [old, name])))
  const moved = [...stored].flatMap(([secret, { job = "" }]) =>
    renames.has(job) && !own(plan.jobs, job) ? [[secret, { job: renames.get(job) }] as const] : [],
  )
  await pingSecrets.put(tx, moved)
  return new Map([...stored, ...moved])
}

/** So that a job's URL still works once `was` has been taken out of the config. */
export async function adoptRenamedSecrets({ plan, store }: Project): Promise<void> {
  if (Object.values(plan.jobs).some(({ was }) => was.length > 0))
    await store.transaction((tx) => lockSecrets(tx, plan))
}

/** A job's secret, or with no job the project's key. It is made on first use. */
function storedSecret(
  { plan, store }: Project,
  job: string | undefined,
  isRotated: boolean,
): Promise<string> {
  return store.transaction(async (tx) => {
    const known = [...(await lockSecrets(tx, plan))].flatMap(([secret, owner]) =>
      owner.job === job ? [secret] : [],
    )
    const [kept] = known.sort()
    if (kept && !isRotated) return kept
    const secret = job === undefined ? randomBytes(16).toString("hex") : randomUUID()
    await pingSecrets.remove(tx, known)
    await pingSecrets.put(tx, [[secret, { job }]])
    return secret
  })
}

/** With `isRotated`, the URLs that Stopgap made before stop working. */
export async function pingUrlsOf(
  project: Project,
  job: JobPlan,
  base: string,
  isRotated = false,
): Promise<PingUrls> {
  const given = job.pingId && project.secrets.expand(job.pingId)
  const uuid =
    given && UUID.test(given) ? given.toLowerCase() : await storedSecret(project, job.name, isRotated)
  return { url: `${base}/ping/${uuid}`, pushUrl: `${base}/api/push/${encodeURIComponent(given ?? uuid)}` }
}

/** The URL that any job's slug may follow. */
export async function pingKeyUrl(project: Project, base: string, isRotated = false): Promise<string> {
  const { pingKey } = project.plan
  return `${base}/ping/${pingKey ? project.secrets.expand(pingKey) : await storedSecret(project, undefined, isRotated)}`
}
