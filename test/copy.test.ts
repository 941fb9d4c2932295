import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest"
import { copyConfig, copying, ordersCsv } from "./support/copies.ts"
import { killedAt } from "./support/killing.ts"
import { type PostgresServer, postgresPrograms, startPostgres } from "./support/postgres-server.ts"
import { sandbox } from "./support/sandbox.ts"

const CSV = { file: "in.csv" }

test("a refused copy is unproven and is not synced, until it is accepted", async () => {
  const box = sandbox({
    "in.csv": ordersCsv(40),
    "stopgap.yaml": copyConfig(CSV, { file: "out/orders.parquet" }, { sync: "echo synced >> syncs" }),
  })
  expect(await box.stopgap("run", "publish")).toMatchObject({ code: 0, stdout: "", stderr: "" })
  const published = readFileSync(box.path("out/orders.parquet"))
  box.write("in.csv", ordersCsv(20))
  expect(await box.stopgap("run", "publish")).toMatchObject({
    code: 65,
    stderr:
      "stopgap: publish is unproven: nothing was published, because 20 of the 40 rows in target would be deleted (21, 22, 23 and 17 more) (if that is right: stopgap accept publish).\n",
  })
  expect([readFileSync(box.path("out/orders.parquet")), box.read("syncs")]).toEqual([published, "synced\n"])
  expect((await box.stopgap("accept", "publish")).stdout).toBe(
    "Accepted 20 rows in target, with 20 deleted. To publish: stopgap run publish\n",
  )
  expect((await box.stopgap("run", "publish")).code).toBe(0)
  expect(await box.stopgap("check")).toMatchObject({ code: 0, stdout: "" })
})

test("with the store out of reach a copy runs, and holds the rows to the target's present size", async () => {
  const config = copyConfig(CSV, { sqlite: "shop.db", table: "orders" })
  const box = sandbox({ "in.csv": ordersCsv(124), "stopgap.yaml": config })
  const publish = async (rows: number) => {
    box.write("in.csv", ordersCsv(rows))
    const { code } = await box.stopgap("run", "publish", "--store", "in.csv/out-of-reach.db")
    return [code, (await box.json("rows", "target", "--limit", "1")).total]
  }
  expect([await publish(124), await publish(130), await publish(492)]).toEqual([
    [0, 124],
    [0, 130],
    [65, 130],
  ])
})

test("a copy that times out or is interrupted publishes nothing, and clears up", async () => {
  const source = { command: "cat in.csv; if [ -e slow ]; then touch reading; sleep 60; fi", format: "csv" }
  const target = { file: "out/orders.csv", mirrors: undefined }
  const box = sandbox({ "in.csv": ordersCsv(2), "tmp/kept": "", "stopgap.yaml": copyConfig(source, target) })
  const start = () => box.start(["run", "publish"], { env: { TMPDIR: box.path("tmp") } })
  await start().ended
  box.write("in.csv", ordersCsv(3))
  box.write("slow", "")
  const { child, ended } = start()
  await vi.waitFor(() => box.read("reading"), 30_000)
  child.kill("SIGTERM")
  expect((await ended).signal).toBe("SIGTERM")
  box.write("stopgap.yaml", copyConfig(source, target, { timeout: "1s" }))
  expect((await start().ended).code).toBe(124)
  expect([box.read("out/orders.csv"), readdirSync(box.path("tmp"))]).toEqual([ordersCsv(2), ["kept"]])
})

describe("rows --format", () => {
  const files = {
    "in.jsonl":
      '{"id": 9007199254740993, "sum": -0.40, "text": "=1+1"}\n{"id": 2, "sum": null, "text": ""}\n',
  }

  test("prints CSV and JSON Lines with exact values, and no formula", async () => {
    const box = sandbox(files)
    expect((await box.stopgap("rows", "in.jsonl", "--format", "csv")).stdout).toBe(
      `id,sum,text\n9007199254740993,-0.40,'=1+1\n2,,""\n`,
    )
    expect(
      (await box.stopgap("rows", "in.jsonl", "--format", "jsonl", "--columns", "sum,id", "--sort", "id"))
        .stdout,
    ).toBe('{"sum":null,"id":2}\n{"sum":-0.40,"id":9007199254740993}\n')
  })

  test("writes files that mirror their source", async () => {
    const { code, stderr } = await sandbox(
      files,
    ).sh(`stopgap rows in.jsonl --format parquet > a.parquet && stopgap rows a.parquet -o new/b.csv &&
      stopgap diff in.jsonl a.parquet --key id && stopgap diff in.jsonl new/b.csv --key id`)
    expect([code, stderr]).toEqual([0, ""])
  })

  test("exports every row, and exits 1 for one that it could not read", async () => {
    const box = sandbox({ "in.txt": `${ordersCsv(1500)}1,2,3\n` })
    const { code, stdout, stderr } = await box.stopgap(
      "rows",
      "in.txt",
      "--input-format",
      "csv",
      "--format",
      "csv",
    )
    expect([code, stdout, stderr]).toEqual([1, ordersCsv(1500), expect.stringContaining("in.txt line 1502")])
  })
})

describe("killed at any step, a copy leaves the old rows or the new", () => {
  const programs = postgresPrograms("killing a copy into PostgreSQL")
  let postgres: PostgresServer
  beforeAll(async () => {
    postgres = programs && (await startPostgres(programs))
  })
  afterAll(() => postgres?.stop())

  const TARGETS = {
    parquet: () => ({ file: "out/orders.parquet" }),
    sqlite: () => ({ sqlite: "out/shop.db", table: "orders" }),
    ...(programs && { postgres: () => ({ postgres: postgres.url, table: "orders" }) }),
  }

  test.each(Object.keys(TARGETS))("%s", { timeout: 300_000 }, async (kind) => {
    const version = (number: number) =>
      [number, number + 1].map((id) => ({ id: String(id), item: `v${number}` }))
    const world = await copying(
      CSV,
      { ...TARGETS[kind](), mirrors: undefined },
      { "in.csv": ordersCsv([100, 101], "v100") },
    )
    await world.run()
    const fates = new Set()
    let present = 100
    // Each version deletes, changes and adds a row. The steps after the publishing are any job's.
    for (let step = 1; !fates.has("new"); step++) {
      writeFileSync(world.box.path("in.csv"), ordersCsv([present + 1, present + 2], `v${present + 1}`))
      expect(await killedAt(world.box, step, "run", "publish")).toBe(true)
      const rows = await world.rows()
      expect([version(present), version(present + 1)]).toContainEqual(rows)
      fates.add(rows[0].item === `v${present}` ? "old" : "new")
      present = Number(rows[0].id)
    }
    expect([...fates]).toEqual(["old", "new"])
    expect((await world.box.stopgap("run", "publish")).code).toBe(0)
    if (kind !== "postgres") expect(readdirSync(world.box.path("out"))).toHaveLength(1)
  })
})
