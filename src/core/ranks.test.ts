import fc from "fast-check"
import { expect, test } from "vitest"
import { layOut } from "./ranks.ts"

const nodesUpTo = (count: number) => Array.from({ length: count }, (_, id) => ({ id: String(id) }))
const edgesOf = (pairs: number[][]) => pairs.map(([from, to]) => ({ from: String(from), to: String(to) }))
const pairs = fc.array(fc.tuple(fc.nat(9), fc.nat(9)), { maxLength: 25 })

test("without loops, every edge leads to a higher rank", () => {
  fc.assert(
    fc.property(pairs, (all) => {
      const edges = edgesOf(all.filter(([from, to]) => from > to))
      const ranks = new Map(layOut(nodesUpTo(10), edges).map(({ id, rank }) => [id, rank]))
      for (const { from, to } of edges) expect(ranks.get(from)).toBeLessThan(ranks.get(to))
    }),
  )
})

test("with any edges, each node has a place of its own", () => {
  fc.assert(
    fc.property(pairs, (all) => {
      const places = layOut(nodesUpTo(10), edgesOf(all)).map(({ rank, order }) => `${rank} ${order}`)
      expect(new Set(places.filter((place) => /^\d+ \d+$/.test(place))).size).toBe(10)
    }),
  )
})

test("a column follows the order of the one before, so that edges do not cross", () => {
  const edges = edgesOf([
    [0, 3],
    [1, 2],
  ])
  expect(layOut(nodesUpTo(4), edges).map(({ id }) => id)).toEqual(["0", "1", "3", "2"])
})

test("a very long chain needs no deep stack", () => {
  const edges = edgesOf(Array.from({ length: 19_999 }, (_, id) => [id, id + 1]))
  expect(layOut(nodesUpTo(20_000), edges).at(-1)?.rank).toBe(19_999)
})
