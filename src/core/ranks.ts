import { groupBy } from "./group.ts"

interface Edge {
  readonly from: string
  readonly to: string
}

/** Each node one rank past the last that leads to it. A loop is broken at its first node. */
function ranksOf(ids: readonly string[], edges: readonly Edge[]): Map<string, number> {
  const into = groupBy(edges, ({ to }) => to)
  const outOf = groupBy(edges, ({ from }) => from)

  // The reverse of a depth-first finishing order has every edge pointing forward, but for those that close loops.
  const finished: string[] = []
  const seen = new Set<string>()
  for (const start of [...ids.filter((id) => !into.has(id)), ...ids]) {
    const path = seen.has(start) ? [] : [{ id: start, next: 0 }]
    seen.add(start)
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const to = outOf.get(top.id)?.[top.next++]?.to
      if (to === undefined) {
        finished.push(top.id)
        path.pop()
      } else if (seen.size < seen.add(to).size) path.push({ id: to, next: 0 })
    }
  }

  const ranks = new Map<string, number>()
  for (const id of finished.reverse()) {
    ranks.set(
      id,
      (into.get(id) ?? []).reduce((rank, { from }) => Math.max(rank, (ranks.get(from) ?? -1) + 1), 0),
    )
  }
  // What nothing leads to stands just before its first use, and not far off to the left.
  for (const id of ids.filter((id) => !into.has(id))) {
    const uses = outOf.get(id)?.map(({ to }) => ranks.get(to) ?? 1)
    if (uses) ranks.set(id, uses.reduce((a, b) => Math.min(a, b)) - 1)
  }
  return ranks
}

/** Puts nodes in columns, and within a column each near the middle of those that lead to it. */
export function layOut<Node extends { readonly id: string }>(
  nodes: readonly Node[],
  edges: readonly Edge[],
): (Node & { rank: number; order: number })[] {
  const ranks = ranksOf(
    nodes.map(({ id }) => id),
    edges,
  )
  const into = groupBy(edges, ({ to }) => to)
  const columns = [...groupBy(nodes, ({ id }) => String(ranks.get(id)))].sort(
    ([a], [b]) => Number(a) - Number(b),
  )
  const orders = new Map<string, number>()
  const middleOf = ({ id }: Node): number => {
    const before = (into.get(id) ?? []).flatMap(({ from }) => orders.get(from) ?? [])
    return before.length ? before.reduce((a, b) => a + b) / before.length : nodes.length
  }
  return columns.flatMap(([rank, column]) => {
    const sorted = column
      .map((node) => ({ node, middle: middleOf(node) }))
      .sort((a, b) => a.middle - b.middle)
    for (const [order, { node }] of sorted.entries()) orders.set(node.id, order)
    return sorted.map(({ node }, order) => ({ ...node, rank: Number(rank), order }))
  })
}
