// `npm run soak` runs this with 1,000 kills on each store. SEED picks another sequence.
import fc from "fast-check"
import { describe, test } from "vitest"
import { HOUR } from "../src/core/time.ts"
import { pause } from "../src/host/pause.ts"
import { cutPower, killedAt } from "./support/killing.ts"
import { postgresPrograms, startPostgres } from "./support/postgres-server.ts"
import { shop } from "./support/shop.ts"

const KILLS = Number(process.env.KILLS ?? 20)
const TIME_LIMIT = 120_000 + KILLS * 5000

const blows = fc.record({
  command: fc.constantFrom(
    ["run", "poll"],
    ["run", "poll"],
    ["run", "daily"],
    ["outbox", "--flush"],
    ["tick"],
  ),
  when: fc.oneof(
    fc.record({ step: fc.integer({ min: 1, max: 24 }) }),
    fc.record({ ms: fc.integer({ min: 20, max: 250 }) }),
  ),
  hasNewWork: fc.boolean(),
  hoursLater: fc.constantFrom(0, 0, 1, 24),
})

async function soak(store?: string) {
  const { box, addWork, expectHonest, expectUnwedged } = await shop(store)
  let kills = 0
  // Some commands end before their blow falls, so there are more blows than are needed.
  for (const { command, when, hasNewWork, hoursLater } of fc.sample(blows, KILLS * 20)) {
    if (hasNewWork) addWork()
    // With PostgreSQL the time is the database's, and this changes nothing.
    box.at(box.now() + hoursLater * HOUR)
    let wasKilled: boolean
    if ("step" in when) {
      wasKilled = await killedAt(box, when.step, ...command)
    } else {
      const { ended } = box.start(command)
      await Promise.race([ended, pause(when.ms)])
      await cutPower(box)
      wasKilled = (await ended).signal === "SIGKILL"
    }
    await cutPower(box)
    await expectHonest()
    if (!wasKilled) continue
    if (++kills % 10 === 0 || kills === KILLS) await expectUnwedged()
    if (kills === KILLS) return
  }
  throw new Error(`Only ${kills} of ${KILLS} blows fell.`)
}

describe(`after ${KILLS} kills at random, the store has never claimed too much, and nothing is wedged`, () => {
  const programs = postgresPrograms("the soak on PostgreSQL")

  test("on SQLite", () => soak(), TIME_LIMIT)

  test.skipIf(!programs)("on PostgreSQL", { timeout: TIME_LIMIT }, async ({ onTestFinished }) => {
    const server = await startPostgres(programs)
    onTestFinished(() => server.stop())
    await soak(server.url)
  })
})
