import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { documents } from "../src/store/documents.ts"
import { history } from "../src/store/history.ts"
import { saveRuns } from "../src/store/runs.ts"
import { readSqliteStore } from "../src/store/sqlite.ts"
import { type Sandbox, sandbox } from "./support/sandbox.ts"
import { sharedPostgres } from "./support/stores.ts"

const CONFIG = `
notify: phone
channels:
  phone: { command: "cat >> told.txt" }
jobs:
  report: { run: "echo written >> reports.txt", once_per: month }
  inbox:
    run: echo "from [$STOPGAP_CURSOR]"; echo cursor 41 >> "$STOPGAP_REPORT"
    cursor: { order: integer }
  import: { run: "exit 3" }
`
const postgres = sharedPostgres("backups of PostgreSQL")

function use(box: Sandbox, kind: string, file: string) {
  box.env.STOPGAP_STORE = kind === "postgres" ? postgres.newStore() : box.path(file)
}

async function withOneRun(kind = "sqlite") {
  const box = sandbox({ "stopgap.yaml": CONFIG })
  use(box, kind, "old.db")
  await box.stopgap("run", "inbox")
  return box
}

for (const [from, to] of [
  ["sqlite", "sqlite"],
  ["sqlite", "postgres"],
  ["postgres", "sqlite"],
]) {
  test.skipIf(from !== to && !postgres.isInstalled)(
    `from ${from} to ${to}, runs, periods, cursors, message ids, incidents and ping URLs all arrive`,
    async () => {
      const box = await withOneRun(from)
      await box.sh(
        "stopgap run report; stopgap run import; stopgap send phone --id bill-7 Paid; stopgap outbox --flush",
      )
      const [runs, told] = [await box.json("runs", "inbox"), box.read("told.txt")]
      const url = await box.json("url", "import")
      expect(await box.json("backup", "saved.db")).toMatchObject({ runs: 3, messages: 2 })

      use(box, to, "new.db")
      await box.stopgap("status")
      expect(await box.stopgap("restore", "saved.db")).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/^Restored 3 runs, 2 messages/),
      })
      expect(await box.json("runs", "inbox")).toEqual(runs)
      expect(await box.json("url", "import")).toEqual(url)
      expect((await box.stopgap("log", runs.runs[0].id)).stdout).toContain("from []")
      expect((await box.stopgap("run", "inbox")).stdout).toBe("from [41]\n")
      await box.sh(
        "stopgap run report; stopgap run import; stopgap send phone --id bill-7 Paid; stopgap outbox --flush",
      )
      expect([box.read("reports.txt"), box.read("told.txt")]).toEqual(["written\n", told])
    },
  )
}

for (const kind of ["sqlite", "postgres"]) {
  describe.skipIf(kind === "postgres" && !postgres.isInstalled)(`on ${kind}`, () => {
    test("a backup taken during writes is of one moment, in the order written", async () => {
      const box = await withOneRun(kind)
      const { store } = await box.open()
      const [total, log] = [documents<number>("total"), history<number>("log")]
      let written = 0
      const write = (count: number) =>
        store.transaction(async (tx) => {
          await log.append(
            tx,
            Array.from({ length: count }, () => ({ subject: "s", at: 0, body: ++written })),
          )
          await total.put(tx, [["log", written]])
        })
      await write(3000)
      const backup = box.start(["backup", "saved.db"])
      while (backup.child.exitCode === null)
        await write(1).then(() => new Promise((resume) => setTimeout(resume, 1)))

      const saved = await readSqliteStore(box.path("saved.db"))
      const count = await total.get(saved, "log")
      const bodies = (await log.recent(saved, written)).map(({ body }) => body)
      await saved.close()
      expect(count).toBeGreaterThan(3000)
      expect(bodies).toEqual(Array.from({ length: count }, (_, index) => count - index))
    })

    test("a store with anything in it is not restored into", async () => {
      const box = await withOneRun(kind)
      await box.stopgap("backup", "saved.db")
      await box.stopgap("run", "inbox")
      expect(await box.stopgap("restore", "saved.db")).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("is not empty"),
      })
      expect((await box.json("runs", "inbox")).runs).toHaveLength(2)
    })

    test("a backup that is damaged part of the way in restores nothing", async () => {
      const box = await withOneRun()
      const run = (place: number) => ({
        id: `r${place}`,
        job: "inbox",
        place,
        outcome: "ok",
        notes: [`note ${place} `.repeat(50)],
      })
      await saveRuns(
        (await box.open()).store,
        Array.from({ length: 1000 }, (_, place) => ({ run: run(place) })),
      )
      await box.stopgap("backup", "saved.db")
      const bytes = readFileSync(box.path("saved.db"))
      const page = Math.floor(bytes.indexOf("note 900 ") / 4096) * 4096
      writeFileSync(box.path("saved.db"), bytes.fill(0xff, page, page + 4096))

      use(box, kind, "new.db")
      expect(await box.stopgap("restore", "saved.db")).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/saved\.db.*malformed/),
      })
      expect(await box.json("backup", "after.db")).toMatchObject({ runs: 0, documents: 1 })
    })
  })
}

test("a backup is one private file, named after the time, and never replaces another", async () => {
  const box = await withOneRun()
  box.at("2026-08-03T03:00:00Z")
  box.write("backups/kept.db", "precious")
  const { file } = await box.json("backup", "backups")
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(await box.stopgap("backup", "backups/kept.db")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("exists already"),
  })
  expect(box.read("backups/kept.db")).toBe("precious")
  expect(readdirSync(box.path("backups"))).toEqual([
    "kept.db",
    expect.stringMatching(/^stopgap-20260803T03\d{4}Z\.db$/),
  ])
})

test("a backup into a missing folder fails, and one of an unused store warns", async () => {
  const box = sandbox({ "stopgap.yaml": CONFIG })
  expect(await box.stopgap("backup", "unmounted/")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Check that its folder exists"),
  })
  expect((await box.stopgap("backup", "saved.db")).stderr).toContain("has no history")
})

test("a backup that is copied into place gets its write-ahead log back", async () => {
  const box = await withOneRun()
  await box.stopgap("backup", "saved.db")
  copyFileSync(box.path("saved.db"), box.path("new.db"))
  use(box, "sqlite", "new.db")
  expect(await (await box.open()).store.all("PRAGMA journal_mode")).toEqual([{ journal_mode: "wal" }])
})

test.each([
  ["missing.db", "there is no such file"],
  ["empty.db", "it is empty"],
  ["stopgap.yaml", "file is not a database"],
])("restoring %s says that it is no backup, and creates no store", async (file, cause) => {
  const box = sandbox({ "stopgap.yaml": CONFIG, "empty.db": "" })
  expect(await box.stopgap("restore", file)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`is not a backup: ${cause}`),
  })
  expect(existsSync(box.path(".stopgap"))).toBe(false)
})
