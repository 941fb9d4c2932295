import type { EdgeLabel, GraphLabel, NodeLabel, Point } from "@dagrejs/dagre"
import { groupBy } from "../../../core/group.ts"
import type { DependencyMap, MapEdge, MapNode } from "../../../core/map.ts"

export const BOX = { width: 176, height: 48 } as const

export interface Drawing {
  readonly width: number
  readonly height: number
  /** By their top left corners. */
  readonly boxes: readonly (Point & { readonly node: MapNode })[]
  readonly lines: readonly { readonly edge: MapEdge; readonly path: string }[]
}

/** The parts of a map that have no edge between them. */
export function islandsOf({ nodes, edges }: DependencyMap): DependencyMap[] {
  const neighbours = groupBy(
    edges.flatMap(
      ({ from, to }) =>
        [
          [from, to],
          [to, from],
        ] as const,
    ),
    ([near]) => near,
  )
  const homes = new Map<string, string>()
  for (const { id: home } of nodes) {
    if (homes.has(home)) continue
    const reached = new Set([home])
    for (const id of reached) {
      homes.set(id, home)
      for (const [, far] of neighbours.get(id) ?? []) reached.add(far)
    }
  }
  const edgesOf = groupBy(edges, ({ from }) => homes.get(from) ?? from)
  return Array.from(
    groupBy(nodes, ({ id }) => homes.get(id) ?? id),
    ([home, own]) => ({ nodes: own, edges: edgesOf.get(home) ?? [] }),
  )
}

/** A smooth line from the first point to the last, drawn towards those between. */
function curve(points: readonly Point[]): string {
  const spell = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`
  const steps = points.map((point, index) => {
    const next = points[index + 1]
    if (index === 0) return `M${spell(point)}`
    if (!next) return ""
    const end = index === points.length - 2 ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 }
    return `Q${spell(point)} ${spell(end)}`
  })
  return steps.join("")
}

/** In layers from top to bottom, with long edges led around the boxes. */
export async function drawingOf({ nodes, edges }: DependencyMap): Promise<Drawing> {
  const { Graph, layout } = await import("@dagrejs/dagre")
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({
    nodesep: 16,
    ranksep: 30,
    edgesep: 16,
  })
  for (const { id } of nodes) graph.setNode(id, { ...BOX })
  // The main flow is kept straight, at the cost of the mirrors beside it.
  for (const { from, to, kind } of edges) graph.setEdge(from, to, { weight: kind === "mirrors" ? 1 : 4 })
  layout(graph)
  const { width = 0, height = 0 } = graph.graph()
  return {
    width,
    height,
    boxes: nodes.map((node) => {
      const { x = 0, y = 0 } = graph.node(node.id)
      return { node, x: x - BOX.width / 2, y: y - BOX.height / 2 }
    }),
    lines: edges.map((edge) => ({ edge, path: curve(graph.edge(edge.from, edge.to).points ?? []) })),
  }
}
