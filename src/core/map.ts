import type { Finding, FindingCode } from "./finding.ts"
import type { World } from "./findings.ts"
import { graphOf, type Node } from "./graph.ts"
import { groupBy } from "./group.ts"
import type { JobState } from "./job/state.ts"
import type { JobPlan } from "./plan/job.ts"
import { layOut } from "./ranks.ts"
import { solePerson } from "./supply.ts"

/**
 * - `failing`: it has a finding.
 * - `affected`: something that it depends on is failing.
 * - `fragile`: it works, but hangs on one person.
 * - `unknown`: it has not run, or has not been looked at.
 */
export type MapState = "ok" | "failing" | "affected" | "fragile" | "unknown"

export interface MapNode {
  /** "job:import". */
  readonly id: string
  readonly kind: Node["kind"] | "person"
  readonly name: string
  readonly state: MapState
  readonly codes: readonly FindingCode[]
  /** Its schedule or its kind. */
  readonly detail: string
  /** Its column. Edges lead to higher ranks, except for one in each loop. */
  readonly rank: number
  /** Its place in that column, chosen so that few edges cross. */
  readonly order: number
}

export interface MapEdge {
  readonly from: string
  readonly to: string
  readonly kind: "does" | "stands-in" | "produces" | "feeds" | "precedes" | "mirrors"
}

/** People → jobs → datasets → readers. Nodes come by rank, then by order. */
export interface DependencyMap {
  readonly nodes: readonly MapNode[]
  readonly edges: readonly MapEdge[]
}

export interface MapWorld extends Pick<World, "plan" | "jobs" | "datasets"> {
  readonly findings: readonly Finding[]
}

type Draft = Omit<MapNode, "rank" | "order">

export function idOf({ kind, name }: Pick<MapNode, "kind" | "name">): string {
  return `${kind}:${name}`
}

/** Who does the job: as declared, or as its runs show. */
export function personOf(job: JobPlan, state: JobState = {}): string | undefined {
  return job.by ?? solePerson(job, state)
}

function edgeKind(from: Node, to: Node): MapEdge["kind"] {
  if (from.kind === "job") return to.kind === "job" ? "precedes" : "produces"
  return to.kind === "dataset" ? "mirrors" : "feeds"
}

function scheduleText({ schedule, expected, after }: JobPlan): string {
  return [...schedule, ...expected, ...after.map((job) => `after ${job}`)].join("; ")
}

function subjectsOf({ plan, jobs, datasets, findings }: MapWorld): (Draft & Node)[] {
  const about = groupBy(findings, ({ subjectKind, subject }) => `${subjectKind}:${subject}`)
  const subject = (kind: Node["kind"], name: string, detail: string, isKnown: boolean): Draft & Node => {
    const id = idOf({ kind, name })
    const codes = [...new Set(about.get(id)?.map(({ code }) => code))]
    const state = codes.some((code) => code !== "single-person")
      ? "failing"
      : codes.length
        ? "fragile"
        : isKnown
          ? "ok"
          : "unknown"
    return { id, kind, name, detail, codes, state }
  }
  return [
    ...Object.values(plan.jobs).map((job) =>
      subject("job", job.name, scheduleText(job), jobs.get(job.name)?.last !== undefined),
    ),
    ...Object.values(plan.datasets).map(({ name, kind, external }) =>
      subject("dataset", name, external ? `${kind}, external` : kind, datasets.has(name)),
    ),
    ...Object.values(plan.readers).map(({ name, kind, reads }) =>
      subject(
        "reader",
        name,
        kind,
        reads.every((read) => datasets.has(read)),
      ),
    ),
  ]
}

function peopleOf(
  { plan, jobs }: MapWorld,
  subjects: readonly Draft[],
): { people: Draft[]; edges: MapEdge[] } {
  const fragile = new Set(subjects.filter(({ codes }) => codes.includes("single-person")).map(({ id }) => id))
  const roles = Object.values(plan.jobs).flatMap((job) => {
    const role = (name: string | undefined, kind: MapEdge["kind"]): (MapEdge & { name: string })[] =>
      name
        ? [{ name, kind, from: idOf({ kind: "person", name }), to: idOf({ kind: "job", name: job.name }) }]
        : []
    return [...role(personOf(job, jobs.get(job.name)), "does"), ...role(job.standIn, "stands-in")]
  })
  const people = Array.from(
    groupBy(roles, ({ from }) => from),
    ([id, own]): Draft => {
      const state = own.some(({ to }) => fragile.has(to)) ? "fragile" : "ok"
      return { id, kind: "person", name: own[0].name, detail: "", codes: [], state }
    },
  )
  return { people, edges: roles.map(({ from, to, kind }) => ({ from, to, kind })) }
}

export function mapOf(world: MapWorld): DependencyMap {
  const graph = graphOf(world.plan)
  const subjects = subjectsOf(world)
  const { people, edges: roles } = peopleOf(world, subjects)
  const flows = subjects.flatMap((from) =>
    graph.outputs(from).map((to): MapEdge => ({ from: from.id, to: idOf(to), kind: edgeKind(from, to) })),
  )
  const edges = [...roles, ...flows]

  const outOf = groupBy(flows, ({ from }) => from)
  const troubled = new Set(subjects.filter(({ state }) => state === "failing").map(({ id }) => id))
  for (const id of troubled) for (const { to } of outOf.get(id) ?? []) troubled.add(to)

  const drafts = [...people, ...subjects].map(
    (node): Draft =>
      troubled.has(node.id) && node.state !== "failing" ? { ...node, state: "affected" } : node,
  )
  return { nodes: layOut(drafts, edges), edges }
}

/** The part of a map that leads to or from one node, laid out afresh. */
export function mapAround({ nodes, edges }: DependencyMap, ids: readonly string[]): DependencyMap {
  const reach = (near: "from" | "to", far: "from" | "to"): Set<string> => {
    const index = groupBy(edges, (edge) => edge[near])
    const seen = new Set(ids)
    for (const id of seen) for (const edge of index.get(id) ?? []) seen.add(edge[far])
    return seen
  }
  const kept = new Set([...reach("from", "to"), ...reach("to", "from")])
  const keptEdges = edges.filter(({ from, to }) => kept.has(from) && kept.has(to))
  return {
    nodes: layOut(
      nodes.filter(({ id }) => kept.has(id)),
      keptEdges,
    ),
    edges: keptEdges,
  }
}
