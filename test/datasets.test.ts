import { existsSync, readdirSync } from "node:fs"
import { describe, expect, test, vi } from "vitest"
import { runSqlite } from "./support/datasets.ts"
import { sandbox } from "./support/sandbox.ts"

const RECEIPTS = "item,bought_on\nmilk,2026-01-05\neggs,2026-08-03\n"

describe("age", () => {
  test("says where history stops, and exits 1 above max_age", async () => {
    const box = sandbox({
      "stopgap.yaml": "datasets:\n  groceries: { file: receipts.csv, date: bought_on, max_age: 45d }",
      "receipts.csv": RECEIPTS,
    })
    box.at("2026-10-16T12:00:00Z")
    expect(await box.stopgap("age", "groceries")).toMatchObject({
      code: 1,
      stdout: `History stops at 3 Aug 2026, 74 days ago.
2 rows from 5 Jan 2026 to 3 Aug 2026, by bought_on.
It is stale: its max_age is 45d.
`,
    })
    expect((await box.stopgap("age", "groceries", "--max-age", "90d")).code).toBe(0)
    expect((await box.stopgap("age", "grocery")).stderr).toContain('Did you mean "groceries"?')
  })

  test("reads a bare file with no config, and leaves no store", async () => {
    const box = sandbox({ "receipts.csv": RECEIPTS })
    box.at("2026-10-16T12:00:00Z")
    expect(await box.json("age", "receipts.csv", "--date", "bought_on")).toMatchObject({
      rows: 2,
      oldest: "2026-01-05",
      newest: "2026-08-03",
      days: 74,
    })
    expect([readdirSync(box.dir), readdirSync(box.env.HOME)]).toEqual([["receipts.csv"], []])
  })

  test("a time with no zone is read in the declared one, and otherwise the assumption is stated", async () => {
    const box = sandbox({ "a.csv": "id,at\n1,2026-05-04 09:00:00\n" })
    box.at("2026-05-04T03:00:00Z")
    expect(await box.json("age", "a.csv", "--date", "at", "--timezone", "Asia/Tokyo")).toMatchObject({
      state: "fresh",
      newestAt: "2026-05-04T00:00:00.000Z",
    })
    expect(await box.json("age", "a.csv", "--date", "at")).toMatchObject({
      state: "future-dated",
      sentence: "Its newest date, 4 May 2026, is in the future, assuming times in UTC.",
    })
  })

  test("epoch seconds and milliseconds are told apart, and the unit can be set", async () => {
    const box = sandbox()
    runSqlite(
      box.path("a.db"),
      "CREATE TABLE t (at integer); INSERT INTO t VALUES (1767225600), (1767225600000)",
    )
    const day = "2026-01-01T00:00:00.000Z"
    expect(await box.json("age", "a.db", "--date", "at")).toMatchObject({
      oldestAt: day,
      newestAt: day,
      assumed: ["epoch seconds", "epoch milliseconds"],
    })
    expect(await box.json("age", "a.db", "--date", "at", "--epoch-unit", "ms")).toMatchObject({
      oldest: "1970-01-21",
    })
  })

  test("a bad flag or an unreadable file exits 2 with the cause", async () => {
    const box = sandbox({ "a.json": "<html>502</html>" })
    expect(await box.stopgap("age", "a.json", "--timezone", "Mars")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--timezone must be a time zone"),
    })
    expect(await box.stopgap("age", "a.json")).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("HTML"),
    })
  })
})

describe("diff", () => {
  const files = {
    "a.csv": "id,item,price\n1,tea,2.50\n2,jam,3.00\n3,=oil,-7\n",
    "b.json": '[{"id": 1, "item": "tea", "price": 2.5}, {"id": 3, "item": "oil ", "price": 7}]',
  }

  test("prints the rows and columns that differ, and exits 1", async () => {
    expect(await sandbox(files).stopgap("diff", "a.csv", "b.json", "--key", "id")).toMatchObject({
      code: 1,
      stderr: "",
      stdout: `         id  column  a.csv  b.json
missing  2           1 row  none
changed  3   item    =oil   "oil "
             price   -7     7

a.csv (3 rows) and b.json (2 rows) differ: 1 missing, 1 changed.
Compared item and price, by id.
`,
    })
  })

  test("states the precision at which it found them the same, and exits 0", async () => {
    const box = sandbox({
      "a.csv": "id,at\n1,2026-01-01 00:00:00.123456\n",
      "b.csv": "id,at\n1,2026-01-01 00:00:00.123\n",
    })
    expect(
      await box.stopgap("diff", "a.csv", "b.csv", "--key", "id", "--time-precision", "ms"),
    ).toMatchObject({
      code: 0,
      stdout:
        "a.csv (1 row) and b.csv (1 row) are the same.\nCompared at, by id; times to the millisecond.\n",
    })
  })

  test("writes every difference to a file in which no cell is a formula", async () => {
    const box = sandbox(files)
    const { stdout } = await box.stopgap(
      "diff",
      "a.csv",
      "b.json",
      "--key",
      "id",
      "--limit",
      "0",
      "--out",
      "all.csv",
    )
    expect(stdout).toContain("2 more are not shown")
    expect(box.read("all.csv")).toBe(
      `kind,key,rows_in_a,rows_in_b,column,a,b\nmissing,2,1,0,,,\nchanged,3,1,1,item,'=oil,"oil "\nchanged,3,1,1,price,-7,7\n`,
    )
  })

  test("never overwrites an input, and leaves no file when it fails", async () => {
    const box = sandbox(files)
    expect((await box.stopgap("diff", "a.csv", "b.json", "--out", "./a.csv")).code).toBe(2)
    expect((await box.stopgap("diff", "a.csv", "b.json", "--key", "sku", "--out", "all.json")).code).toBe(2)
    expect([box.read("a.csv"), existsSync(box.path("all.json"))]).toEqual([files["a.csv"], false])
  })

  test("when interrupted, it removes its scratch files and ends by that signal", async () => {
    const box = sandbox({
      ...files,
      "tmp/.keep": "",
      "stopgap.yaml": "datasets: { slow: { command: 'touch started; sleep 30', format: csv } }",
    })
    const { child, ended } = box.start(["diff", "a.csv", "slow", "--out", "tmp/all.csv"], {
      env: { TMPDIR: box.path("tmp") },
    })
    await vi.waitUntil(() => existsSync(box.path("started")), 60_000)
    child.kill("SIGINT")
    expect(await ended).toMatchObject({ signal: "SIGINT", stderr: "" })
    expect(readdirSync(box.path("tmp"))).toEqual([".keep"])
  })

  test("names the notes that a table lacks, by the rules of the config", async () => {
    const notes = Array.from({ length: 110 }, (_, n) => [`vault/${n}.md`, "---\ntype: instruction\n---\n"])
    const box = sandbox({
      ...Object.fromEntries(notes),
      "vault/help.md": "---\ntype: instruction\nkind: help\n---\n",
      "stopgap.yaml": `datasets:
  vault: { notes: vault, key: path, where: { type: instruction, kind: { not: [help, screen] } } }
  runbooks: { sqlite: control.db, table: runbooks, key: file, mirrors: vault, columns: { file: path } }`,
    })
    const values = Array.from({ length: 69 }, (_, n) => `('${n}.md')`)
    runSqlite(
      box.path("control.db"),
      `CREATE TABLE runbooks (file text); INSERT INTO runbooks VALUES ${values}`,
    )
    const report = await box.json("diff", "vault", "runbooks")
    expect(report).toMatchObject({ missing: 41, extra: 0, changed: 0, duplicated: 0, keyless: 0 })
    expect(report.samples).toHaveLength(41)
  })
})

describe("rows", () => {
  const files = { "a.csv": "id,item\n10,tea\n9,\u001b[2Jjam\n11,\n" }

  test("prints a table that cannot steer the terminal", async () => {
    expect((await sandbox(files).stopgap("rows", "a.csv", "--sort", "id", "--limit", "2")).stdout).toBe(
      "id  item\n9   �[2Jjam\n10  tea\n\n2 of 3 rows. See more with --limit and --offset.\n",
    )
  })

  test("prints the matching rows as JSON", async () => {
    const box = sandbox(files)
    expect((await box.json("rows", "a.csv", "--where", "id!=9")).rows).toEqual([
      { id: "10", item: "tea" },
      { id: "11", item: null },
    ])
    expect(await box.json("rows", "a.csv", "--search", "milk")).toMatchObject({ total: 0, rows: [] })
  })
})

test.each([{ mirrors: "kinds" }, { references: { name: "kinds.name" } }])(
  "a dataset with %j is not found good while that cannot be read",
  async (rule) => {
    const datasets = { pages: { file: "a.csv", ...rule }, kinds: { file: "gone.csv" } }
    const box = sandbox({ "a.csv": "name\nbackup\n", "stopgap.yaml": JSON.stringify({ datasets }) })
    expect((await box.json("check", "pages")).findings).toMatchObject([
      { code: "unreadable", subject: "kinds" },
    ])
  },
)
