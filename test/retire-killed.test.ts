import { existsSync, readdirSync } from "node:fs"
import { expect, test } from "vitest"
import { Archive } from "../src/handover/archive.ts"
import { handoverBox, REGISTRY } from "./support/handover.ts"
import { killedAt } from "./support/killing.ts"

test("retire, killed at each step, leaves the archive whole or not at all", {
  timeout: 180_000,
}, async () => {
  const box = handoverBox()
  const folder = box.path("retired/task-numbers")
  await box.stopgap("check")
  let [step, timesStaged] = [1, 0]
  while (!existsSync(folder)) {
    expect(await killedAt(box, step++, "retire", "task-numbers")).toBe(true)
    if (existsSync(box.path("retired")) && !existsSync(folder)) timesStaged++
  }
  expect(timesStaged).toBeGreaterThan(5)
  expect(new Archive(folder).find("oldId", "007")).toMatchObject([{ newId: "TRK-45" }])
  expect(readdirSync(box.path("retired"))).toEqual(["task-numbers"])
  expect(box.read("registry.csv")).toBe(REGISTRY)
  // The last kill came before the store heard of the retirement.
  expect(await box.findings()).toEqual([])
  expect((await box.json("retire", "task-numbers")).outcome).toBe("already-retired")
})
