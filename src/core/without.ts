import type { DatasetState } from "./dataset-state.ts"
import { attendanceOf, type World } from "./findings.ts"
import { graphOf, isScheduled, type Node } from "./graph.ts"
import { idOf, personOf } from "./map.ts"
import { named, own, UnknownName } from "./names.ts"
import type { DatasetPlan } from "./plan/dataset.ts"
import type { JobPlan } from "./plan/job.ts"
import { earliest } from "./schedule/schedule.ts"
import type { Instant } from "./time.ts"

export interface Loss extends Node {
  /** A `starved` job or reader goes on, with old data. */
  readonly effect: "stops" | "stale" | "starved"
  /** Undefined when nothing says how often it should happen. */
  readonly at?: Instant
  /** For a dataset: the rule that sets `at`. With none, it only falls behind, and no finding of its own says so. */
  readonly rule?: "max_age" | "changes_within"
}

export interface Absence {
  readonly kind: "person" | "job"
  readonly name: string
  /** Nearest first. */
  readonly losses: readonly Loss[]
  /** The person's jobs that someone else can do. */
  readonly covered: readonly { readonly job: string; readonly by: string }[]
}

/** When a dataset that gets nothing more breaks its own rules. One that has not been looked at counts from now. */
function expiry(
  { maxAge, changesWithin }: DatasetPlan,
  state: DatasetState | undefined,
  now: Instant,
): Pick<Loss, "at" | "rule"> | undefined {
  const byAge = maxAge && (state?.age?.newest ?? now) + maxAge
  const at = earliest([byAge, changesWithin && (state?.changedAt ?? now) + changesWithin])
  return at === undefined ? undefined : { at, rule: at === byAge ? "max_age" : "changes_within" }
}

function lossesFrom(world: World, stopped: readonly JobPlan[], now: Instant): Loss[] {
  const { plan } = world
  const graph = graphOf(plan)
  const losses = new Map<string, Loss>()
  const lose = (loss: Loss): unknown => losses.set(idOf(loss), loss)
  const lossOf = (job: string): Loss | undefined => losses.get(idOf({ kind: "job", name: job }))

  const effectOn = (node: Node, cause: Loss): Loss | undefined => {
    const following = { ...node, at: cause.at }
    if (node.kind === "dataset") {
      const isKeptUp =
        cause.kind === "job" &&
        graph.producersOf(node.name).some((job) => !lossOf(job.name) && isScheduled(plan, job))
      const limit = expiry(named("dataset", plan.datasets, node.name), world.datasets.get(node.name), now)
      // A job on old data goes on writing, so what it writes cannot fall behind before what it reads has.
      const isHeldUp = cause.effect === "starved" && (cause.at ?? 0) > (limit?.at ?? 0)
      return isKeptUp
        ? undefined
        : { ...following, effect: "stale", ...limit, ...(isHeldUp && { at: cause.at }) }
    }
    if (cause.kind === "dataset") return { ...following, effect: "starved" }
    const { after, schedule, expected } = named("job", plan.jobs, node.name)
    const hasOtherStart =
      schedule.length + expected.length > 0 || after.some((job) => lossOf(job)?.effect !== "stops")
    return hasOtherStart ? undefined : { ...following, effect: "stops" }
  }

  for (const job of stopped)
    lose({ kind: "job", name: job.name, effect: "stops", at: attendanceOf(world, job, now).nextDueAt })
  for (const cause of losses.values()) {
    for (const node of graph.outputs(cause)) {
      const loss = losses.has(idOf(node)) ? undefined : effectOn(node, cause)
      if (loss) lose(loss)
    }
  }
  return [...losses.values()]
}

/** What goes stale, and when, if this person or job stops now. */
export function without(world: World, name: string, now: Instant): Absence {
  const jobs = Object.values(world.plan.jobs)
  const doer = (job: JobPlan): string | undefined => personOf(job, world.jobs.get(job.name))
  const people = [...new Set(jobs.flatMap((job) => [doer(job) ?? [], job.standIn ?? []].flat()))]
  if (people.includes(name)) {
    const theirs = jobs.filter((job) => doer(job) === name || job.standIn === name)
    const other = (job: JobPlan): string | undefined =>
      [doer(job), job.standIn].find((person) => person && person !== name)
    const covered = theirs.flatMap((job) => [other(job) ?? []].flat().map((by) => ({ job: job.name, by })))
    return {
      kind: "person",
      name,
      covered,
      losses: lossesFrom(
        world,
        theirs.filter((job) => !other(job)),
        now,
      ),
    }
  }
  const job = own(world.plan.jobs, name)
  if (!job) throw new UnknownName("person or job", name, [...people, ...Object.keys(world.plan.jobs)])
  return { kind: "job", name, covered: [], losses: lossesFrom(world, [job], now) }
}
