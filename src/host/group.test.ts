import { setImmediate as nextTurn } from "node:timers/promises"
import { expect, test } from "vitest"
import { GroupWriter } from "./group.ts"

const echoing = () => new GroupWriter(async (items: readonly number[]) => items)

test("items that come in successive turns of the event loop share one write", async () => {
  const writer = echoing()
  const { written } = writer.add(1)
  for (const item of [2, 3]) {
    await nextTurn()
    writer.add(item)
  }
  expect(await written).toEqual([1, 2, 3])
})

test("a steady trickle does not hold a group back", async () => {
  const writer = echoing()
  const { written } = writer.add(0)
  for (let item = 1; item < 100; item++) {
    await nextTurn()
    writer.add(item)
  }
  expect((await written).length).toBeLessThan(10)
})

test("a write that fails does not take the next group with it", async () => {
  const writer = new GroupWriter(async ([item]: readonly string[]) => {
    if (item === "bad") throw new Error("disk full")
    return item
  })
  await expect(writer.add("bad").written).rejects.toThrow("disk full")
  expect(await writer.add("good").written).toBe("good")
})
