import { describe, expect, test } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { sharedPostgres } from "../../test/support/stores.ts"
import { finding } from "../../test/support/watched.ts"
import { NO_EVIDENCE } from "../core/job/evidence.ts"
import { ownIdentity } from "../host/identity.ts"
import { notify } from "../ledger/alerts/notify.ts"
import { commit, commitAll } from "../ledger/commit.ts"
import { jobStates } from "../ledger/states.ts"
import { dossiers, tallyRuns } from "./alerts.ts"
import { outboxBacklog, waitingChannels } from "./backlog.ts"
import { documents } from "./documents.ts"
import { history } from "./history.ts"
import * as messages from "./messages.ts"
import * as runs from "./runs.ts"

const CONFIG = `
notify: phone
channels: { phone: { command: "true" } }
jobs:
  import: { run: "true" }
  publish: { run: "true", after: import }
`
const T = Date.parse("2026-08-03T06:00:00Z")
const postgres = sharedPostgres("the store contract on PostgreSQL")
const notes = documents<unknown>("note")
const range = (length: number) => Array.from({ length }, (_, index) => index)
const run = (id: string, place: number, more = {}) => ({
  id,
  job: "import",
  place,
  startedAt: place,
  trigger: "cron",
  outcome: "ok",
  counts: {},
  ...more,
})
const message = (channel: string, id: string, body = id) => ({ channel, id, body, kind: "message" })
const finished = (id: string) => ({
  kind: "finished",
  run: { id, startedAt: T, trigger: "ping" },
  finishedAt: T,
  work: { startedAt: T, ending: { kind: "exited", code: 0 }, evidence: NO_EVIDENCE },
})

for (const kind of ["sqlite", "postgres"]) {
  describe.skipIf(kind === "postgres" && !postgres.isInstalled)(`a store on ${kind}`, () => {
    function newBox() {
      const store = kind === "postgres" ? postgres.newStore() : "shop.db"
      return sandbox({ "stopgap.yaml": `store: ${store}${CONFIG}` })
    }
    const newStore = async () => (await newBox().open()).store
    function contenders(count: number) {
      const box = newBox()
      return Promise.all(range(count).map(() => box.open()))
    }

    test("gives back numbers as numbers, and text as it was", async () => {
      const store = await newStore()
      const log = history("log")
      const subject = `what? it's "naïve" $1 \\ 🧾`
      await log.append(store, [{ subject, at: Number.MAX_SAFE_INTEGER, body: "a\0b" }])
      expect(await log.recent(store, 1, subject)).toEqual([
        { subject, at: Number.MAX_SAFE_INTEGER, body: "a\0b" },
      ])
      expect(
        await store.all("SELECT count(*) AS n, sum(seq) AS total, '?' AS mark FROM history WHERE kind = ?", [
          "log",
        ]),
      ).toEqual([{ n: 1, total: 1, mark: "?" }])
    })

    test("keeps text with NUL in it, and finds it by the same text", async () => {
      const store = await newStore()
      await notes.put(store, [["a\0b", 1]])
      expect(await notes.some(store, ["a\0b"])).toEqual(new Map([["a\uFFFDb", 1]]))
    })

    test("undoes a transaction that throws, or whose statement fails, and carries on", async () => {
      const store = await newStore()
      const failing = (fail) => store.transaction((tx) => notes.put(tx, [["a", 1]]).then(() => fail(tx)))
      await expect(failing(() => Promise.reject(new Error("no")))).rejects.toThrow("no")
      await expect(
        failing((tx) => tx.run("INSERT INTO documents VALUES ('note', 'a', '2')")),
      ).rejects.toThrow("Cannot use the store")
      expect(await notes.all(store)).toEqual(new Map())
    })

    test("a snapshot does not see what another process commits meanwhile", async () => {
      const box = newBox()
      const [reader, writer] = [(await box.open()).store, (await box.open()).store]
      await notes.put(writer, [["a", 1]])
      const seen = await reader.snapshot(async (sql) => {
        const first = await notes.get(sql, "a")
        await notes.put(writer, [["a", 2]])
        return [first, await notes.get(sql, "a")]
      })
      expect([...seen, await notes.get(reader, "a")]).toEqual([1, 1, 2])
    })

    test("documents are replaced by name, and kept apart by kind", async () => {
      const store = await newStore()
      await notes.put(store, Object.entries({ a: 1, A: 2, b: 3 }))
      await documents("other").put(store, [["a", "other"]])
      await notes.put(store, [["a", { nested: [4] }]])
      await notes.remove(store, ["b", "never"])
      expect(Object.fromEntries(await notes.all(store))).toEqual({ a: { nested: [4] }, A: 2 })
      expect(await notes.get(store, "b")).toBeUndefined()
    })

    test.each([0, 1, 32, 33, 255, 10_000])("locks, writes and reads %i names at once", async (count) => {
      const store = await newStore()
      const entries = range(count).map((index) => [`name-${index}`, index] as const)
      await notes.put(store, entries)
      const held = await store.transaction((tx) =>
        notes.lock(
          tx,
          entries.map(([name]) => name),
        ),
      )
      expect(held).toEqual(new Map(entries))
    })

    test("no update is lost between transactions that lock the same names in any order", async () => {
      const names = range(40).map((index) => `counter-${index}`)
      const all = await contenders(4)
      let attempts = 0
      const count = ({ store }, order: string[]) =>
        store.transaction(async (tx) => {
          attempts++
          const stored = await notes.lock(tx, order)
          await notes.put(
            tx,
            order.map((name) => [name, Number(stored.get(name) ?? 0) + 1]),
          )
        })
      await Promise.all(
        all.flatMap((project) =>
          range(10).map((turn) => count(project, turn % 2 ? names : names.toReversed())),
        ),
      )
      expect([...(await notes.all(all[0].store)).values()]).toEqual(names.map(() => 40))
      expect(attempts).toBe(40)
    })

    test("history is read newest first, renamed and pruned", async () => {
      const store = await newStore()
      const log = history<number>("log")
      await log.append(
        store,
        range(100).map((index) => ({ subject: index % 2 ? "odd" : "even", at: T - index, body: index })),
      )
      const bodies = async (...args: [number, string?]) =>
        (await log.recent(store, ...args)).map(({ body }) => body)
      expect(await bodies(3)).toEqual([99, 98, 97])
      await log.rename(store, "even", "level")
      await log.prune(store, T - 4)
      expect(await bodies(10, "level")).toEqual([4, 2, 0])
    })

    test("runs are saved by id, paged by place, tallied, renamed and deleted", async () => {
      const store = await newStore()
      const output = { head: "loaded\0 3", tail: "", bytes: 9 }
      await runs.saveRuns(
        store,
        range(5).map((index) => ({ run: run(`r${index}`, T + index) })),
      )
      await runs.saveRuns(store, [{ run: run("r2", T + 2, { outcome: "failed" }), output }])
      expect((await runs.recentRuns(store, "import", 2, T + 4)).map(({ id }) => id)).toEqual(["r3", "r2"])
      expect(await runs.recordedOutcomes(store, ["r2", "r9"])).toEqual(new Map([["r2", "failed"]]))
      expect(await tallyRuns(store, ["import"], T + 1)).toEqual(new Map([["import", { ok: 3, failed: 1 }]]))
      await runs.renameRuns(store, "import", "load")
      expect(await runs.findRun(store, "r2")).toMatchObject({ run: { job: "load" }, output })
      await runs.deleteRuns(store, "load")
      expect(await runs.recentRuns(store, "load", 10)).toEqual([])
    })

    test("pruning keeps a job's newest 20 runs, and any that is still running", async () => {
      const store = await newStore()
      const outcome = (index: number) => (index === 0 ? "running" : "ok")
      await runs.saveRuns(
        store,
        range(30).map((index) => ({ run: run(`r${index}`, T + index, { outcome: outcome(index) }) })),
      )
      expect(await runs.pruneRuns(store, "import", T + 100)).toBe(false)
      expect(
        (await runs.recentRuns(store, "import", 100)).map(({ place }) => place - T).toReversed(),
      ).toEqual([0, ...range(30).slice(10)])
    })

    test("a message id is queued once, and outlives its body", async () => {
      const store = await newStore()
      expect(
        await messages.queueMessages(
          store,
          [message("a", "1"), message("a", "2"), message("a", "1", "again")],
          T,
        ),
      ).toBe(2)
      const first = await messages.firstPending(store, "a")
      expect(first).toMatchObject({ id: "1", body: "1", attempts: 0, createdAt: T, dueAt: T })
      await messages.recordAttempt(store, first, { state: "delivered" }, { dueAt: T, settledAt: T })
      expect(await messages.forgetDeliveredBodies(store, T + 1)).toBe(1)
      expect(await messages.queueMessages(store, [message("a", "1")], T)).toBe(0)
      expect(await messages.findMessage(store, "a", "1")).toEqual({
        state: "delivered",
        problem: null,
        body: null,
      })
      expect(await messages.messageStates(store, "a", ["1", "2", "3"])).toEqual(
        new Map([
          ["1", "delivered"],
          ["2", "pending"],
        ]),
      )
    })

    test("the backlog is told by channel, and messages are retried, dropped and moved", async () => {
      const store = await newStore()
      await messages.queueMessages(
        store,
        [message("b", "1"), message("a", "2"), message("a", "3"), message("B", "4")],
        T,
      )
      const rejection = { state: "rejected", problem: "too long" }
      await messages.recordAttempt(store, await messages.firstPending(store, "a"), rejection, {
        dueAt: T,
        settledAt: T,
      })
      expect(await waitingChannels(store)).toEqual(
        ["B", "a", "b"].map((channel) => ({ channel, attempts: 0, dueAt: T })),
      )
      expect(await outboxBacklog(store)).toContainEqual({
        channel: "a",
        state: "rejected",
        count: 1,
        oldestId: "2",
        since: T,
        problem: "too long",
      })
      expect(await messages.markPending(store, { states: ["rejected"] }, T)).toEqual([
        { channel: "a", id: "2" },
      ])
      expect(await messages.withdrawMessages(store, "a", ["3", "9"], T)).toEqual(["3"])
      await messages.moveMessages(store, "b", "a")
      expect(await messages.hasMessages(store, "b")).toBe(false)
      const listed = await messages.selectMessages(
        store,
        { channel: "a", states: ["pending", "dropped"] },
        { limit: 5, previewLength: 9 },
      )
      expect(listed.map(({ id, state, preview }) => [id, state, preview])).toEqual([
        ["1", "pending", "1"],
        ["2", "pending", "2"],
        ["3", "dropped", null],
      ])
    })

    test("of committers that claim one slot together, one gets it", async () => {
      const all = await contenders(6)
      const holder = { wrapper: ownIdentity(), leaseUntil: T }
      const results = await Promise.all(
        all.map((project, index) =>
          commit(project, project.plan.jobs.import, {
            kind: "started",
            run: run(`r${index}`, T),
            holder,
            claim: { slot: T },
          }),
        ),
      )
      expect(results.map(({ refused }) => refused ?? "started").sort()).toEqual([
        ...Array(5).fill("repeat"),
        "started",
      ])
      expect(await runs.recentRuns(all[0].store, "import", 10)).toHaveLength(1)
    })

    test("concurrent batches record every event once, each in a place of its own", async () => {
      const all = await contenders(4)
      const batch = (project, ids: string[]) =>
        commitAll(
          project,
          ids.map((id) => ({ job: project.plan.jobs.import, event: finished(id) })),
        )
      await Promise.all(
        all.flatMap((project, node) =>
          range(5).map((turn) => batch(project, [`own-${node}-${turn}`, `replayed-${turn}`])),
        ),
      )
      const recorded = await runs.recentRuns(all[0].store, "import", 100)
      expect(new Set(recorded.map(({ place }) => place)).size).toBe(25)
      expect(recorded).toHaveLength(25)
      expect((await jobStates.get(all[0].store, "publish")).dueAfter.job).toBe("import")
    })

    test("an incident that many see at once is told once", async () => {
      const all = await contenders(4)
      const told = await Promise.all(all.map((project) => notify(project, [finding("import", "failed")])))
      expect(told.flat()).toHaveLength(1)
      expect((await dossiers.all(all[0].store)).size).toBe(1)
    })

    test("processes that meet a new store together all get through, and lose nothing", async () => {
      const box = newBox()
      const ended = await Promise.all(range(6).map(() => box.stopgap("run", "import")))
      expect(ended.map(({ code, stderr }) => [code, stderr])).toEqual(range(6).map(() => [0, ""]))
      expect((await box.json("runs", "import")).runs).toHaveLength(6)
    })

    test("a store that is named refuses another project", async () => {
      const box = newBox()
      await box.open()
      box.write("stopgap.yaml", `project: other\n${box.read("stopgap.yaml")}`)
      await expect(box.open()).rejects.toThrow('belongs to the project "shop", not "other"')
    })
  })
}
