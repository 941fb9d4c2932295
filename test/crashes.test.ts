import { existsSync, readdirSync, rmSync } from "node:fs"
import { expect, test } from "vitest"
import { DAY } from "../src/core/time.ts"
import { cutPower, killedAt } from "./support/killing.ts"
import { type Sandbox, sandbox } from "./support/sandbox.ts"
import { shop } from "./support/shop.ts"

/** Kills a command before its first change, then before its second, and so on until it gets through. */
async function killAtEachStep(
  box: Sandbox,
  args: string[],
  around: { before?: () => unknown; after: () => unknown },
) {
  let step = 0
  for (let wasKilled = true; wasKilled; ) {
    await around.before?.()
    wasKilled = await killedAt(box, ++step, ...args)
    await cutPower(box)
    await around.after()
  }
  expect(step, "the number of steps").toBeGreaterThan(4)
}

test.each(["poll", "daily"])("a run of %s, with its sync, can be killed at any step", async (job) => {
  const { box, addWork, expectHonest, expectUnwedged } = await shop()
  await killAtEachStep(box, ["run", job], {
    before: () => (job === "poll" ? addWork() : box.at(box.now() + DAY)),
    async after() {
      await expectHonest()
      expect((await box.stopgap("run", job)).code).toBe(0)
    },
  })
  await expectUnwedged()
})

test("a delivery can be killed at any step", async () => {
  const box = sandbox({
    "stopgap.yaml": `channels: { out: { command: 'test -e open && echo $STOPGAP_MESSAGE_ID >>received' } }`,
  })
  const ids: string[] = []
  await killAtEachStep(box, ["outbox", "--flush"], {
    async before() {
      rmSync(box.path("open"), { force: true })
      ids.push(`message-${ids.length}`)
      await box.stopgap("send", "out", "--id", ids.at(-1), "body")
      box.write("open", "")
    },
    after: async () => expect((await box.stopgap("outbox", "--flush")).code).toBe(0),
  })
  expect([...new Set(box.read("received").trim().split("\n"))]).toEqual(ids)
})

test("the making of a store can be killed at any step", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { job: { run: 'true', once_per: day } }" })
  await killAtEachStep(box, ["status"], {
    before: () => rmSync(box.path(".stopgap"), { recursive: true, force: true }),
    after: async () => expect(await box.stopgap("run", "job")).toMatchObject({ code: 0, stderr: "" }),
  })
})

test("a backup that is killed at any step is there whole, or not at all", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { job: { run: 'true' } }" })
  await box.stopgap("run", "job")
  const clear = () => {
    for (const name of readdirSync(box.dir)) if (name.startsWith("saved.db")) rmSync(box.path(name))
  }
  await killAtEachStep(box, ["backup", "saved.db"], {
    before: clear,
    async after() {
      if (existsSync(box.path("saved.db")))
        expect((await box.json("runs", "job", "--store", "saved.db")).runs).toHaveLength(1)
    },
  })
  expect(existsSync(box.path("saved.db"))).toBe(true)
})
