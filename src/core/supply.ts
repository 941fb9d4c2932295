import type { Concern } from "./finding.ts"
import { graphOf, isScheduled } from "./graph.ts"
import type { JobState } from "./job/state.ts"
import type { DatasetPlan } from "./plan/dataset.ts"
import type { JobPlan } from "./plan/job.ts"
import type { Plan } from "./plan/plan.ts"
import { listed } from "./words.ts"

/** One or two runs by hand are someone trying a job out. */
const RUNS_THAT_MAKE_A_HABIT = 3

/** Whatever is read needs a producer in a job that runs. */
export function supplyConcern(plan: Plan, { name, external }: DatasetPlan): Concern<"dataset"> | undefined {
  const graph = graphOf(plan)
  if (external || !graph.isRead(name)) return undefined
  const producers = graph.producersOf(name)
  if (producers.some((job) => isScheduled(plan, job))) return undefined
  const readers = graph
    .outputs({ kind: "dataset", name })
    .flatMap((node) => (node.kind === "dataset" ? [] : [node.name]))
  const read = `It is read by ${listed(readers, 3)}`
  if (producers.length === 0) {
    return {
      code: "no-producer",
      sentence: `${read}, but no job produces it.`,
      next: "List it under the produces of the job that writes it, or mark it external: true.",
      facts: { readers },
    }
  }
  const names = producers.map((job) => job.name)
  return {
    code: "unscheduled",
    sentence: `${read}, but nothing starts ${listed(names, 3)}, which ${names.length > 1 ? "produce" : "produces"} it.`,
    next: `Give ${names[0]} a schedule, or an expected time if cron starts it.`,
    facts: { readers, producers: names },
  }
}

/** The one person without whom the job does not happen, if there is one. */
export function solePerson(job: JobPlan, { onlyByHand }: JobState): string | undefined {
  if (job.standIn) return undefined
  return job.by ?? (onlyByHand && onlyByHand.runs >= RUNS_THAT_MAKE_A_HABIT ? onlyByHand.user : undefined)
}

export function singlePersonConcern(plan: Plan, job: JobPlan, state: JobState): Concern<"job"> | undefined {
  const person = solePerson(job, state)
  if (!person) return undefined
  const graph = graphOf(plan)
  const dependants = graph.downstream({ kind: "job", name: job.name })
  const read = dependants
    .filter(({ kind, name }) => kind === "dataset" && graph.isRead(name))
    .map(({ name }) => name)
  if (read.length === 0) return undefined
  const stake = `${listed(read, 3)} ${read.length > 1 ? "depend" : "depends"} on it`
  return {
    code: "single-person",
    sentence: job.by
      ? `Only ${person} does this, and ${stake}.`
      : `Only ${person} has ever started it, always by hand, and ${stake}.`,
    next: job.by
      ? "Teach a second person, and name them as stand_in."
      : "Schedule it, or name who does it with by and stand_in.",
    facts: { person, datasets: read },
  }
}
