import { rmSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { SECOND } from "../src/core/time.ts"
import { type Cluster, type ClusterNode, cluster, PATIENTLY, pingLoad } from "./support/cluster.ts"
import { moveLease } from "./support/leases.ts"
import { sharedPostgres } from "./support/stores.ts"

const postgres = sharedPostgres("three nodes on one store")
const EVERY_SECOND = "*:*:*"
const range = (length: number) => Array.from({ length }, (_, index) => index)
const repeats = <Item>(items: Item[]) => items.filter((item, index) => items.indexOf(item) !== index)
const lines = ({ box }: Cluster, file: string) => box.read(file).split("\n").filter(Boolean)

describe.skipIf(!postgres.isInstalled)("three nodes", () => {
  test("share out the runs, keep pinned ones at home, and are listed until they leave", async () => {
    // The jobs end only when all nine are running, which no one node has room for.
    const wait = "echo $STOPGAP_HOST >> hosts; while [ $(wc -l < hosts) -lt 9 ]; do sleep 0.1; done"
    const shared = range(9).map((index) => [`shared-${index}`, { run: wait, after: "start" }])
    const jobs = {
      ...Object.fromEntries(shared),
      start: {},
      pinned: { run: "true", after: "shared-0", host: "oak" },
    }
    const all = await cluster(postgres.newStore(), { concurrency: 3, jobs }, { hosts: "" })
    const [ash, elm] = all.nodes
    expect(await ash.ping("start")).toBe(200)
    await expect.poll(() => all.runs("pinned"), PATIENTLY).toMatchObject([{ host: "oak", outcome: "ok" }])
    expect(lines(all, "hosts").sort().join(" ")).toBe("ash ash ash elm elm elm oak oak oak")

    elm.child.kill("SIGTERM")
    expect(await elm.ended).toMatchObject({ code: 0, stderr: "" })
    const { nodes } = await all.box.json("status")
    expect(nodes.map(({ host, state }) => `${host} ${state}`)).toEqual(["ash up", "elm stopped", "oak up"])
    expect((await all.box.stopgap("status")).stdout).toContain(`elm:${elm.port}`)
  })

  test("stop in order on TERM while the store is silent", async () => {
    const [ash] = (await cluster(postgres.newStore(), { jobs: { sensor: {} } })).nodes
    ash.cable.silence()
    expect(await ash.ping("sensor", "", 500)).toBe(0)
    ash.child.kill("SIGTERM")
    expect((await ash.ended).code).toBe(0)
  })

  test("call a job missed when its host is gone, and name the host", async () => {
    const jobs = { backup: { run: "true", schedule: "every 2s", grace: "2s", host: "oak" } }
    const all = await cluster(postgres.newStore(), { jobs })
    await expect
      .poll(() => all.runs("backup"), PATIENTLY)
      .toContainEqual(expect.objectContaining({ outcome: "ok" }))
    all.nodes[2].child.kill("SIGTERM")
    await all.nodes[2].ended
    await expect
      .poll(() => all.box.json("check"), PATIENTLY)
      .toMatchObject({ findings: expect.arrayContaining([expect.objectContaining({ code: "missed" })]) })
    await expect.poll(() => all.told("backup", "missed", "on oak").size, PATIENTLY).toBeGreaterThan(0)
    expect(new Set((await all.runs("backup")).map(({ host }) => host))).toEqual(new Set(["oak"]))
  })

  test.each(["SIGKILL", "SIGSTOP"] as const)(
    "give up the run of one that gets %s, run its later slots, and never commit it",
    async (signal) => {
      const work = `if mkdir first; then touch hold; echo $STOPGAP_HOST > holder
        while [ -e hold ]; do sleep 0.1; done; stopgap report cursor 99; else stopgap report cursor 5; fi`
      const jobs = { inbox: { run: work, schedule: EVERY_SECOND, cursor: { order: "integer" } } }
      const all = await cluster(postgres.newStore(), { jobs }, { holder: "" })
      await expect.poll(() => lines(all, "holder"), PATIENTLY).toHaveLength(1)
      const victim = all.nodes.find(({ host }) => host === lines(all, "holder")[0])
      victim.child.kill(signal)
      await moveLease(all.project, "inbox", all.project.clock())

      const worked = async () => (await all.runs("inbox")).filter(({ outcome }) => outcome !== "skipped")
      await expect.poll(async () => (await worked())[1]?.outcome, PATIENTLY).toBe("ok")
      rmSync(all.box.path("hold"))
      victim.child.kill("SIGCONT")
      victim.child.kill("SIGTERM")
      await expect.poll(() => victim.child.exitCode ?? victim.child.signalCode, PATIENTLY).not.toBeNull()

      const [first, second] = await worked()
      expect(first).toMatchObject({
        host: victim.host,
        outcome: "lost",
        reason: `${victim.host} stopped answering`,
      })
      expect(second.host).not.toBe(victim.host)
      expect((await all.box.json("status", "inbox")).jobs[0].cursor.value).toBe("5")
    },
  )

  test("lose no acknowledged ping or notice, and start no slot twice, whatever befalls them under load", async () => {
    const faults: Record<string, (node: ClusterNode) => Promise<unknown>> = {
      async killed(node) {
        node.child.kill("SIGKILL")
        await carryOn()
        await all.restart(node)
      },
      async paused(node) {
        node.child.kill("SIGSTOP")
        await carryOn()
        node.child.kill("SIGCONT")
      },
      async severed(node) {
        node.cable.cut()
        expect(await node.ping("sensor")).toBe(503)
        await carryOn()
        node.cable.mend()
      },
      restarted: () =>
        postgres.server.whileDown(async () => {
          const answers = () => Promise.all(all.nodes.map((node) => node.ping("sensor")))
          // Long enough for slots to fall due.
          for (const until = Date.now() + 2 * SECOND; Date.now() < until; )
            expect(await answers()).toEqual([503, 503, 503])
        }),
    }
    const tickers = range(6).map((index) => `ticker-${index}`)
    const ticker = { run: "echo $STOPGAP_RUN_ID >> started", schedule: EVERY_SECOND, notify: [] }
    const jobs = {
      sensor: { notify: [] },
      ...Object.fromEntries(tickers.map((name) => [name, ticker])),
      ...Object.fromEntries(Object.keys(faults).map((name) => [name, {}])),
    }
    const all = await cluster(postgres.newStore(), { jobs }, { started: "" })
    const load = pingLoad(all, "sensor")
    async function carryOn() {
      const [pings, starts] = [load.acknowledged.length, lines(all, "started").length]
      await expect.poll(() => load.acknowledged.length, PATIENTLY).toBeGreaterThan(pings + 30)
      await expect
        .poll(() => lines(all, "started").length, PATIENTLY)
        .toBeGreaterThan(starts + tickers.length)
    }

    for (const [index, [name, befall]] of Object.entries(faults).entries()) {
      await carryOn()
      const node = all.nodes[index % 3]
      // The node has only just acknowledged a failure, and owes its notice.
      expect(await node.ping(`${name}/fail`)).toBe(200)
      await befall(node)
    }
    await carryOn()
    for (const node of all.nodes) await expect.poll(() => node.ping("sensor"), PATIENTLY).toBe(200)
    await load.stop()

    const stored = (await all.runs("sensor")).flatMap(({ notes = [] }) => notes.map(Number))
    expect(load.acknowledged.filter((number) => !stored.includes(number))).toEqual([])
    expect(repeats(stored)).toEqual([])

    for (const name of Object.keys(faults))
      await expect.poll(() => all.told(name, "failed").size, PATIENTLY).toBe(1)

    const started = lines(all, "started")
    const histories = await Promise.all(tickers.map(all.runs))
    const recorded = new Set(histories.flat().map(({ id }) => id))
    expect(started.filter((id) => !recorded.has(id))).toEqual([])
    for (const history of histories) {
      const worked = history.filter(({ id }) => started.includes(id))
      expect(repeats(worked.map(({ startedAt }) => Math.floor(startedAt / SECOND)))).toEqual([])
    }
    for (const { seen } of all.nodes)
      expect(seen.stderr).not.toMatch(new RegExp(`\\n\\s+at |${postgres.server.password}`))
  })
})
