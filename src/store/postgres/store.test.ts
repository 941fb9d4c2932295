import { describe, expect, onTestFinished, test } from "vitest"
import { cable } from "../../../test/support/cable.ts"
import { freePort } from "../../../test/support/database-server.ts"
import { sandbox } from "../../../test/support/sandbox.ts"
import { sharedPostgres } from "../../../test/support/stores.ts"
import { explain } from "../../core/errors.ts"
import { HOUR } from "../../core/time.ts"
import { documents } from "../documents.ts"
import { history } from "../history.ts"
import { openPostgresStore } from "./store.ts"

const postgres = sharedPostgres("the PostgreSQL store", { synchronous_commit: "off" })
const notes = documents<unknown>("note")

async function open(url: string) {
  const store = await openPostgresStore(url)
  onTestFinished(() => store.close())
  return store
}

const refusal = (url: string) => open(url).then(() => "opened", explain)
const tablesOf = async (url: string) =>
  (
    await postgres.server.run(
      "SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname !~ '^(pg_|information)' ORDER BY 1",
      url,
    )
  ).map(({ name }) => name)

describe.skipIf(!postgres.isInstalled)("opening", () => {
  test("nodes that start together migrate once, in a schema of their own", async () => {
    const url = await postgres.server.newDatabase()
    await postgres.server.run("CREATE TABLE runs (own text)", url)
    await Promise.all(Array.from({ length: 8 }, () => open(url)))
    expect(await tablesOf(url)).toEqual([
      "public.runs",
      ...["documents", "history", "messages", "runs", "stopgap_format"].map((name) => `stopgap.${name}`),
    ])
  })

  test("a newer format is refused untouched", async () => {
    const url = await postgres.server.newDatabase()
    await open(url)
    await postgres.server.run("UPDATE stopgap.stopgap_format SET version = 99", url)
    expect(await refusal(url)).toContain("has format 99, from a newer Stopgap")
    expect(await postgres.server.run("TABLE stopgap.stopgap_format", url)).toEqual([{ version: 99 }])
  })

  test("a schema with another program's tables is refused untouched", async () => {
    const url = await postgres.server.newDatabase()
    await postgres.server.run("CREATE TABLE orders (id int)", url)
    expect(await refusal(`${url}?schema=public`)).toContain("holds another program's tables")
    expect(await tablesOf(url)).toEqual(["public.orders"])
  })

  test("a user who may not create a schema is told so, and can use one that was made for them", async () => {
    const admin = await postgres.server.newDatabase()
    await postgres.server.run("CREATE USER clerk PASSWORD 'clerk-word'")
    const url = admin.replace(/\/\/.*@/, "//clerk:clerk-word@")
    expect(await refusal(url)).toMatch(/permission denied for database.*Give the store's user CREATE/)
    expect(await tablesOf(admin)).toEqual([])
    await postgres.server.run("CREATE SCHEMA stopgap AUTHORIZATION clerk", admin)
    expect(await refusal(url)).toBe("opened")
  })

  test("a database that cannot hold all text is refused", async () => {
    await postgres.server.run("CREATE DATABASE narrow ENCODING 'LATIN1' TEMPLATE template0")
    expect(await refusal(postgres.server.url.replace(/postgres$/, "narrow"))).toContain("is in LATIN1")
  })

  test.each([
    ["stopgap:wr0ng-word@HOST/postgres", /password authentication failed.*Check the user and password/],
    ["stopgap@HOST/postgres?password=wr0ng-word", /password authentication failed/],
    ["stopgap@HOST/postgres", /Check the user and password/],
    ["stopgap:PASSWORD@HOST/shpo", /"shpo" does not exist.*Create the database/],
    ["stopgap:PASSWORD@CLOSED/postgres", /ECONNREFUSED.*Check that PostgreSQL is up/],
    ["stopgap:PASSWORD@HOST/postgres?sslmode=verify-full", /Check sslmode/],
    ["stopgap:PASSWORD@HOST/postgres?schema=My Shop", /not a plain name/],
    ["stopgap:PASSWORD@127.0.0.1:port/postgres", /URL cannot be read/],
    ["stopgap:12/wr0ng-word@HOST/postgres", /percent-encoded/],
    ["stopgap:12?wr0ng-word@HOST/postgres", /percent-encoded/],
    ["stopgap:12#wr0ng-word@HOST/postgres", /percent-encoded/],
  ])("postgres://%s is refused with its cause, and no secret", async (written, cause) => {
    const { url, password } = postgres.server
    const closed = `127.0.0.1:${await freePort()}`
    const said = await refusal(
      `postgres://${written.replace("HOST", new URL(url).host).replace("CLOSED", closed).replace("PASSWORD", password)}`,
    )
    expect(said).toMatch(cause)
    expect(said).not.toMatch(new RegExp(`${password}|wr0ng-word`))
  })

  test("sslmode=require fails where the server has no TLS, with no word from the driver", async () => {
    const { stderr } = await sandbox().stopgap("status", "--store", `${postgres.server.url}?sslmode=require`)
    expect(stderr).toMatch(/^stopgap: Cannot use the store .* Check sslmode and sslrootcert in the URL.\n$/)
  })

  test("commits wait for the disk even where the server's default does not", async () => {
    const store = await open(postgres.newStore())
    expect(await store.all("SHOW synchronous_commit")).toEqual([{ synchronous_commit: "on" }])
  })

  test("a machine whose clock is wrong records the database's time", async () => {
    const box = sandbox({
      "stopgap.yaml": `store: ${postgres.newStore()}\njobs: { import: { run: "true" } }`,
    })
    const before = Date.now()
    box.at(before - 30 * HOUR)
    await box.stopgap("run", "import")
    const startedAt = Date.parse((await box.json("runs", "import")).runs[0].startedAt)
    expect(startedAt).toBeGreaterThanOrEqual(before)
    expect(startedAt).toBeLessThanOrEqual(Date.now())
  })
})

describe.skipIf(!postgres.isInstalled)("under way", () => {
  test("transactions that deadlock over two calls both commit in the end", async () => {
    const store = await open(postgres.newStore())
    const holding = new Set()
    const cross = (first: string, second: string) =>
      store.transaction(async (tx) => {
        await notes.lock(tx, [first])
        holding.add(first)
        await expect.poll(() => holding.size, { timeout: 60_000 }).toBe(2)
        await notes.lock(tx, [second])
        await notes.put(tx, [[first, "done"]])
      })
    await Promise.all([cross("a", "b"), cross("b", "a")])
    expect((await notes.all(store)).size).toBe(2)
  })

  test("a transaction whose connection is cut before its commit is done again, once", async () => {
    const way = await cable(postgres.newStore())
    const store = await open(way.url)
    const log = history("log")
    way.snapAt("INSERT 0 1")
    await store.transaction((tx) => log.append(tx, [{ subject: "a", at: 1, body: 1 }]))
    expect(await log.recent(store, 5)).toHaveLength(1)
  })

  test("a commit whose answer is lost is reported as a failure, and not repeated", async () => {
    const way = await cable(postgres.newStore())
    const store = await open(way.url)
    const log = history("log")
    way.snapAt("COMMIT")
    const writing = store.transaction((tx) => log.append(tx, [{ subject: "a", at: 1, body: 1 }]))
    await expect(writing).rejects.toThrow("Cannot use the store")
    expect(await log.recent(store, 5)).toHaveLength(1)
  })

  test("reading by name touches only those rows, also on a table that the planner still takes for small", async () => {
    const store = await open(postgres.newStore())
    const names = Array.from({ length: 5000 }, (_, index) => `name-${index}`)
    const rowsRead = await store.transaction(async (tx) => {
      for (let use = 0; use < 10; use++) await notes.some(tx, names.slice(0, 256))
      await notes.put(
        tx,
        names.map((name) => [name, 1]),
      )
      await notes.some(tx, names.slice(0, 256))
      return tx.all(
        "SELECT seq_tup_read + idx_tup_fetch AS n FROM pg_stat_xact_user_tables WHERE relid = 'documents'::regclass",
      )
    })
    expect(rowsRead).toEqual([{ n: 256 }])
  })

  test("a restart fails what comes during it, and nothing after", async () => {
    const store = await open(postgres.newStore())
    const write = (value: number) => store.transaction((tx) => notes.put(tx, [["a", value]]))
    await write(1)
    const stoppedAt = store.time.now()
    await postgres.server.whileDown(() => expect(write(2)).rejects.toThrow("Cannot use the store"))
    expect(await notes.get(store, "a")).toBe(1)
    expect(store.time.reachableSince()).toBeGreaterThan(stoppedAt)
  })

  test("silence neither hangs a node nor leaves its locks held", async () => {
    const url = postgres.newStore()
    const way = await cable(url)
    const [silenced, other] = [await open(way.url), await open(url)]
    let unanswered: Promise<unknown>
    const held = silenced.transaction(async (tx) => {
      await notes.lock(tx, ["a"])
      if (unanswered) return notes.get(tx, "a")
      way.silence()
      unanswered = silenced.transaction(async () => {}).catch(explain)
      await other.transaction((own) => notes.lock(own, ["a"]).then(() => notes.put(own, [["a", "taken"]])))
      await unanswered
      way.mend()
      way.snap()
      await notes.put(tx, [["a", "stale"]])
    })
    expect(await held).toBe("taken")
    expect(await unanswered).toMatch(/timeout.*Check that PostgreSQL is up/)
  })
})
