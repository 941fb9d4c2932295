import { expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

const shop = () =>
  sandbox({ "stopgap.yaml": "jobs: { backup: {} }\ndatasets: { orders: { file: orders.csv } }" })

test("a mute is listed until it is ended or runs out", async () => {
  const box = shop()
  box.at("2026-08-03T01:00:00Z")
  expect((await box.stopgap("mute", "backup", "--for", "2h")).stdout).toContain("until 3 Aug 2026 03:00")
  await box.stopgap("mute", "orders", "--for", "3d")
  expect((await box.stopgap("mute")).stdout).toMatch(/backup +job +3 Aug 2026 03:00/)
  box.at("2026-08-03T04:00:00Z")
  expect(await box.json("mute")).toMatchObject({ mutes: [{ subject: "orders", subjectKind: "dataset" }] })
  expect((await box.stopgap("mute", "orders", "--off")).stdout).toBe("orders is no longer muted.\n")
  expect((await box.stopgap("mute")).stdout).toBe("Nothing is muted.\n")
})

test.each([
  ["bakup --for 2h", 'Did you mean "backup"?'],
  ["backup", "--for 2h"],
  ["backup --for 2", "with its unit"],
  ["--off", "Name the job"],
])("mute %s is refused with the next step", async (words, advice) => {
  expect(await shop().stopgap("mute", ...words.split(" "))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(advice),
  })
})
