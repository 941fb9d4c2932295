import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { expect, onTestFinished, test, vi } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { pause } from "../host/pause.ts"
import { openSqlite } from "../host/sqlite.ts"
import { documents } from "./documents.ts"
import { openSqliteStore } from "./sqlite.ts"

const notes = documents("note")

function execute(path: string, sql: string) {
  const database = openSqlite(path, { busyMs: 0 })
  database.exec(sql)
  database.close()
}

async function newStoreFile() {
  const box = sandbox()
  const path = box.path("shop.db")
  await box.stopgap("status", "--store", path)
  return { box, path }
}

async function expectRefusedUntouched(path: string, cause: string) {
  const before = readFileSync(path)
  await expect(openSqliteStore(path)).rejects.toThrow(cause)
  expect(readFileSync(path).equals(before)).toBe(true)
}

test("a store from a newer release is refused untouched", async () => {
  const { path } = await newStoreFile()
  execute(path, "PRAGMA journal_mode = DELETE; PRAGMA user_version = 99")
  await expectRefusedUntouched(path, "has format 99, from a newer Stopgap")
})

test.each([0, 1, 7])(
  "another program's database with user_version %i is refused untouched",
  async (version) => {
    const path = sandbox().path("app.db")
    execute(path, `CREATE TABLE orders (id); PRAGMA user_version = ${version}`)
    await expectRefusedUntouched(path, "is another program's database")
  },
)

test("a file that is no database is refused untouched", async () => {
  await expectRefusedUntouched(
    sandbox().write("notes.txt", "Buy milk.\n".repeat(100)),
    "file is not a database",
  )
})

test("a damaged store is named with the way out, and a plain job still runs", async () => {
  const { box, path } = await newStoreFile()
  writeFileSync(path, readFileSync(path).fill(0xff, 4096))
  const status = await box.stopgap("status", "--store", path)
  expect(status).toMatchObject({ code: 2, stderr: expect.stringContaining("Restore it from a backup") })
  expect(await box.stopgap("run", "--store", path, "greet", "--", "echo", "hello")).toMatchObject({
    code: 0,
    stdout: "hello\n",
  })
})

async function heldStore() {
  const { path } = await newStoreFile()
  const other = openSqlite(path, { busyMs: 0 })
  other.exec("BEGIN IMMEDIATE")
  const store = await openSqliteStore(path)
  onTestFinished(() => store.close())
  return { path, other, store, write: () => store.transaction((tx) => notes.put(tx, [["a", 1]])) }
}

test("while a write waits for another program, timers fire and the store can be read", async () => {
  const { other, store, write } = await heldStore()
  const written = write()
  await pause(20)
  expect(await notes.all(store)).toEqual(new Map())
  other.close()
  await written
  expect(await notes.get(store, "a")).toBe(1)
})

test("closing the store lets a waiting write finish", async () => {
  const { path, other, store, write } = await heldStore()
  const ended = Promise.all([write(), store.close()])
  await pause(20)
  other.close()
  await ended
  const reopened = await openSqliteStore(path)
  onTestFinished(() => reopened.close())
  expect(await notes.get(reopened, "a")).toBe(1)
})

test("a write that has waited ten seconds says who is in the way", async () => {
  const { other, write } = await heldStore()
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const failure = write().catch((error) => error)
  await vi.advanceTimersByTimeAsync(11_000)
  expect(await failure).toMatchObject({ next: expect.stringContaining("Another program holds it") })
  other.close()
})

test("the store, its log and its folder are for their owner alone, and hidden from git", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: {}" })
  await box.open()
  const modes = [".", "stopgap.db", "stopgap.db-wal", "stopgap.db-shm"].map(
    (name) => statSync(box.path(`.stopgap/${name}`)).mode & 0o777,
  )
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600])
  expect(box.read(".stopgap/.gitignore")).toBe("*\n")
})

test("the store is the option, then the variable, then the config's, then beside the config", async () => {
  const box = sandbox({ "stopgap.yaml": "store: config.db" })
  const stores = () => readdirSync(box.dir).filter((name) => name.endsWith(".db"))
  await box.sh("STOPGAP_STORE=variable.db stopgap runs x --store option.db")
  expect(stores()).toEqual(["option.db"])
  await box.sh("STOPGAP_STORE=variable.db stopgap runs x")
  expect(stores()).toEqual(["option.db", "variable.db"])
  await box.sh("mkdir below && cd below && stopgap runs x")
  expect(stores()).toContain("config.db")
  expect(existsSync(box.path(".stopgap"))).toBe(false)
})

test("a URL of another kind is not taken for a path", async () => {
  const box = sandbox()
  const { code, stderr } = await box.stopgap("status", "--store", "mysql://shop:hunter22@127.0.0.1/shop")
  expect([code, stderr]).toEqual([
    2,
    "stopgap: A store cannot be at a mysql:// URL. Name a file, or a postgres:// URL.\n",
  ])
  expect(readdirSync(box.dir)).toEqual([])
})
