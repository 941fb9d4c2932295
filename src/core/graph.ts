import { own } from "./names.ts"
import type { JobPlan } from "./plan/job.ts"
import type { Plan, ReaderPlan } from "./plan/plan.ts"

export interface Node {
  readonly kind: "job" | "dataset" | "reader"
  readonly name: string
}

/** Who feeds whom: job → dataset it produces, dataset → job or reader that reads it, job → job after it, source → mirror. */
export interface Graph {
  /** One step. */
  inputs(node: Node): readonly Node[]
  outputs(node: Node): readonly Node[]
  /** At any distance, nearest first, without the node itself. */
  upstream(node: Node): Node[]
  downstream(node: Node): Node[]
  producersOf(dataset: string): JobPlan[]
  /** The jobs that come `after` this one. */
  followersOf(job: string): JobPlan[]
  /** Whether a reader or a job reads it. */
  isRead(dataset: string): boolean
  /** The readers that depend on the node, at any distance. */
  readersOf(node: Node): ReaderPlan[]
}

const keyOf = ({ kind, name }: Node): string => `${kind}:${name}`

function* edgesOf(plan: Plan): Generator<readonly [from: Node, to: Node]> {
  const job = (name: string): Node => ({ kind: "job", name })
  const dataset = (name: string): Node => ({ kind: "dataset", name })
  for (const { name, reads, produces, after } of Object.values(plan.jobs)) {
    for (const read of reads) yield [dataset(read), job(name)]
    for (const produced of produces) yield [job(name), dataset(produced)]
    for (const earlier of after) yield [job(earlier), job(name)]
  }
  for (const { name, mirrors } of Object.values(plan.datasets))
    if (mirrors) yield [dataset(mirrors), dataset(name)]
  for (const { name, reads } of Object.values(plan.readers)) {
    for (const read of reads) yield [dataset(read), { kind: "reader", name }]
  }
}

function reach(start: Node, step: (node: Node) => readonly Node[]): Node[] {
  const seen = new Map([[keyOf(start), start]])
  for (const node of seen.values()) for (const next of step(node)) seen.set(keyOf(next), next)
  return [...seen.values()].slice(1)
}

function entriesOf<Entry>(
  nodes: readonly Node[],
  kind: Node["kind"],
  table: Readonly<Record<string, Entry>>,
): Entry[] {
  return nodes.flatMap((node) => (node.kind === kind ? (own(table, node.name) ?? []) : []))
}

function buildGraph(plan: Plan): Graph {
  const into = new Map<string, Node[]>()
  const outOf = new Map<string, Node[]>()
  const link = (index: Map<string, Node[]>, node: Node, neighbour: Node): void => {
    if (!index.get(keyOf(node))?.push(neighbour)) index.set(keyOf(node), [neighbour])
  }
  for (const [from, to] of edgesOf(plan)) {
    link(into, to, from)
    link(outOf, from, to)
  }
  const inputs = (node: Node): readonly Node[] => into.get(keyOf(node)) ?? []
  const outputs = (node: Node): readonly Node[] => outOf.get(keyOf(node)) ?? []
  return {
    inputs,
    outputs,
    upstream: (node) => reach(node, inputs),
    downstream: (node) => reach(node, outputs),
    producersOf: (name) => entriesOf(inputs({ kind: "dataset", name }), "job", plan.jobs),
    followersOf: (name) => entriesOf(outputs({ kind: "job", name }), "job", plan.jobs),
    isRead: (name) => outputs({ kind: "dataset", name }).some(({ kind }) => kind !== "dataset"),
    readersOf: (node) => entriesOf(reach(node, outputs), "reader", plan.readers),
  }
}

const graphs = new WeakMap<Plan, Graph>()

/** Built once for each plan. */
export function graphOf(plan: Plan): Graph {
  const graph = graphs.get(plan) ?? buildGraph(plan)
  graphs.set(plan, graph)
  return graph
}

/** The jobs whose schedules lead to this job's start: itself, or those that it comes after, at any distance. */
export function startersOf(plan: Plan, job: JobPlan): JobPlan[] {
  const chain = new Set([job])
  for (const link of chain) for (const earlier of link.after) chain.add(own(plan.jobs, earlier) ?? link)
  return [...chain].filter(hasSchedule)
}

export function hasSchedule({ schedule, expected }: JobPlan): boolean {
  return schedule.length > 0 || expected.length > 0
}

export function isScheduled(plan: Plan, job: JobPlan): boolean {
  return startersOf(plan, job).length > 0
}
