import { describe, expect, onTestFinished, test, vi } from "vitest"
import { cable } from "../../test/support/cable.ts"
import { sandbox } from "../../test/support/sandbox.ts"
import { sharedPostgres } from "../../test/support/stores.ts"
import type { DueRun } from "./due-run.ts"
import { sharedDispatcher } from "./shared-dispatcher.ts"

const postgres = sharedPostgres("the dispatcher of many nodes")
const PATIENTLY = { timeout: 60_000 }
const due = (job: string, more = {}): DueRun => ({ job, claim: { slot: 1000 }, ...more })

/** A node with room for two runs, which go on until the test ends them. */
async function node(url: string) {
  const project = await sandbox({ "stopgap.yaml": `store: ${url}\nconcurrency: 2` }).open()
  const taken = new Map<string, () => void>()
  const direct: string[] = []
  const warnings: string[] = []
  const local = {
    run: ({ job }: DueRun) => new Promise<void>((end) => taken.set(job, end)),
    dispatch: async ({ job }: DueRun) => void direct.push(job),
    close: async () => {},
  }
  const dispatcher = sharedDispatcher(
    () => project,
    local,
    (message) => warnings.push(message),
  )
  onTestFinished(() => dispatcher.close())
  const offer = (...runs: DueRun[]) => Promise.all(runs.map((run) => dispatcher.dispatch(run)))
  return { taken, direct, warnings, offer }
}

describe.skipIf(!postgres.isInstalled)("a due run", () => {
  test("goes to one node, and only to one that has room", async () => {
    const url = postgres.newStore()
    const nodes = await Promise.all([node(url), node(url), node(url)])
    await nodes[0].offer(...[..."abcdefg"].map((job) => due(job)))
    const counts = () => nodes.map(({ taken }) => taken.size)
    await expect.poll(counts, PATIENTLY).toEqual([2, 2, 2])
    const [end] = nodes[2].taken.values()
    end()
    await expect.poll(counts, PATIENTLY).toEqual([2, 2, 3])
    expect(
      nodes
        .flatMap(({ taken }) => [...taken.keys()])
        .sort()
        .join(""),
    ).toBe("abcdefg")
    expect(nodes.flatMap(({ warnings }) => warnings)).toEqual([])
  })

  test("stays on this node when it is pinned, or overlaps a run here", async () => {
    const only = await node(postgres.newStore())
    await only.offer(due("a"), due("b"))
    await expect.poll(() => only.taken.size, PATIENTLY).toBe(2)
    await only.offer(due("pinned", { host: "nas" }), due("a", { claim: { slot: 2000 } }))
    expect(only.direct).toEqual(["pinned", "a"])
  })

  test("that a dead node had taken goes to another when it is offered again", async () => {
    const url = postgres.newStore()
    const way = await cable(url)
    const dead = await node(way.url)
    await dead.offer(due("a"), due("b"))
    await expect.poll(() => dead.taken.size, PATIENTLY).toBe(2)
    way.cut()
    const alive = await node(url)
    await alive.offer(due("b"))
    await expect.poll(() => [...alive.taken.keys()], PATIENTLY).toEqual(["b"])
  })

  test("is started here while the queue is away, and shared again once it is back", async () => {
    const only = await node(postgres.newStore())
    await only.offer(due("a"))
    await postgres.server.whileDown(() =>
      expect.poll(() => only.warnings.join(), PATIENTLY).toContain("Cannot share runs"),
    )
    await only.offer(due("b"))
    expect(only.direct).toEqual(["b"])
    await expect.poll(() => only.offer(due("c")).then(() => only.taken.has("c")), PATIENTLY).toBe(true)
  })

  test("that is offered as the connection breaks brings one warning, and no stack trace", async () => {
    const trace = vi.spyOn(console, "trace")
    onTestFinished(() => trace.mockRestore())
    const way = await cable(postgres.newStore())
    const only = await node(way.url)
    await only.offer(due("a"))
    await expect.poll(() => only.taken.size, PATIENTLY).toBe(1)
    way.cut()
    await only.offer(due("b"))
    await expect.poll(() => only.warnings, PATIENTLY).toEqual([expect.stringContaining("Cannot share runs")])
    expect(trace).not.toHaveBeenCalled()
  })

  test("is started here, with a warning, when the user may not create the queue's schema", async () => {
    const admin = await postgres.server.newDatabase()
    await postgres.server.run(
      "CREATE USER clerk PASSWORD 'clerk-word'; CREATE SCHEMA stopgap AUTHORIZATION clerk",
      admin,
    )
    const only = await node(admin.replace(/\/\/.*@/, "//clerk:clerk-word@"))
    await only.offer(due("a"))
    expect(only.direct).toEqual(["a"])
    expect(only.warnings.join()).toMatch(/permission denied.*CREATE on the database/)
  })
})
