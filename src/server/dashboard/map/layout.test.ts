import { expect, test } from "vitest"
import type { DependencyMap } from "../../../core/map.ts"
import { BOX, drawingOf, islandsOf } from "./layout.ts"

/** Each word is an edge between two letters, or a letter on its own. */
function mapOf(words: string) {
  const nodes = Array.from(new Set(words.replaceAll(" ", "")), (id) => ({ id }))
  const edges = words.split(" ").flatMap(([from, to]) => (to ? { from, to } : []))
  return { nodes, edges } as DependencyMap
}

test("a map falls into the parts that share no edge", () => {
  const islands = islandsOf(mapOf("ab cb d ef"))
  expect(islands.map(({ nodes, edges }) => [nodes.map(({ id }) => id).join(""), edges.length])).toEqual([
    ["abc", 2],
    ["d", 0],
    ["ef", 1],
  ])
})

test("no box covers another or leaves the drawing, also with a loop", async () => {
  const { boxes, lines, width, height } = await drawingOf(mapOf("ab ac ad be ce ae ea df ff"))
  for (const { x, y } of boxes) {
    expect(
      boxes.filter((other) => Math.abs(other.x - x) < BOX.width && Math.abs(other.y - y) < BOX.height),
    ).toHaveLength(1)
    expect(Math.min(x, y, width - x - BOX.width, height - y - BOX.height)).toBeGreaterThanOrEqual(0)
  }
  for (const { path } of lines) expect(path).toMatch(/^M[\d. -]+(Q[\d. -]+)+$/)
})
