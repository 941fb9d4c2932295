import { rmSync } from "node:fs"
import { expect, test } from "vitest"
import { shop } from "../../test/support/datasets.ts"
import { judgeMirror } from "../core/mirror.ts"

/** A source table with no clock of its own to go by, and an import that copies it. */
async function mirrored(rows: number, options = {}) {
  const world = await shop({
    source: { sqlite: "source.db", query: "SELECT * FROM t", key: "id" },
    copy: { sqlite: "copy.db", table: "t", mirrors: "source", ...options },
  })
  const atSource = (sql: string) => world.sqlite("source.db", sql)
  atSource(`CREATE TABLE t AS WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < ${rows})
    SELECT id, 'old' AS note, 0 AS hits FROM n`)
  const copy = (where = "true") =>
    world.sqlite(
      "copy.db",
      `ATTACH '${world.box.path("source.db")}' AS source; DROP TABLE IF EXISTS main.t;
      CREATE TABLE main.t AS SELECT * FROM source.t WHERE ${where}`,
    )
  const verdict = async () => {
    await world.check("copy")
    return judgeMirror("copy", (await world.state("copy")).mirror, world.producer).state
  }
  return { ...world, atSource, copy, verdict }
}

test("an import that loads only some of the rows is unproven", async () => {
  const world = await mirrored(110)
  expect(await world.produce("copy", () => world.copy("id < 70"))).toEqual([
    "copy has 69 of the 110 rows in source: 41 missing (70, 71, 72 and 38 more)",
  ])
  expect(await world.codes("copy")).toEqual(["diverged"])
  expect(await world.produce("copy", world.copy)).toEqual([])
  expect(await world.verdict()).toBe("same")
})

test("rows that change during a run are behind, also on the first, and diverged once they survive one", async () => {
  const world = await mirrored(20)
  const reasons = await world.produce("copy", () => {
    world.copy()
    world.atSource(
      "INSERT INTO t VALUES (21, 'new', 0); UPDATE t SET note = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2",
    )
  })
  expect([reasons, await world.verdict(), await world.codes("copy")]).toEqual([[], "behind", []])
  expect(await world.produce("copy")).toEqual([
    "copy differs from source: 1 missing (21), 1 extra (2), 1 changed (1); the changes are in note",
  ])
})

test("a copy is diverged while its producer has never run", async () => {
  const world = await mirrored(20)
  world.copy("id < 10")
  expect(await world.codes("copy")).toEqual(["diverged"])
})

test("a change during the run excuses no other row, also where only the copy names the key", async () => {
  const datasets = {
    source: { file: "a.csv" },
    copy: { file: "b.csv", mirrors: "source", key: "ref", columns: { ref: "id" } },
  }
  const world = await shop(datasets, { "a.csv": "id\n1\n2\n", "b.csv": "ref\n1\n" })
  expect(await world.produce("copy", () => world.box.write("a.csv", "id\n1\n2\n3\n"))).toEqual([
    expect.stringContaining("1 missing (2)"),
  ])
})

test("a change between runs is behind only while the producer keeps up", async () => {
  const world = await mirrored(20)
  await world.produce("copy", world.copy)
  world.atSource("UPDATE t SET note = 'new' WHERE id = 1")
  expect(await world.verdict()).toBe("behind")
  world.producer.isKeepingUp = false
  expect(await world.verdict()).toBe("diverged")
})

test("a change that no sweep saw still fails the run that ignores it", async () => {
  const world = await mirrored(20)
  await world.produce("copy", world.copy)
  world.atSource("INSERT INTO t VALUES (21, 'new', 0)")
  expect(await world.produce("copy")).toHaveLength(1)
})

test("damage to the copy is diverged at once, though other rows are only behind", async () => {
  const world = await mirrored(20)
  await world.produce("copy", world.copy)
  world.atSource("INSERT INTO t VALUES (21, 'new', 0)")
  world.sqlite("copy.db", "DELETE FROM t WHERE id = 7")
  expect(await world.check("copy")).toMatchObject([{ code: "diverged", facts: { missing: 1 } }])
})

test("a source that never stops changing is never diverged by that alone", async () => {
  const world = await mirrored(20)
  for (let run = 0; run < 3; run++) {
    const reasons = await world.produce("copy", () => {
      world.copy()
      world.atSource("UPDATE t SET hits = hits + 1")
    })
    expect([reasons, await world.verdict()]).toEqual([[], "behind"])
  }
})

test("on such a source, a row that is always dropped is caught by the second run", async () => {
  const world = await mirrored(20)
  const run = () =>
    world.produce("copy", () => {
      world.copy("id <> 7")
      world.atSource("UPDATE t SET hits = hits + 1")
    })
  await run()
  expect(await run()).toEqual(["copy has 19 of the 20 rows in source: 1 missing (7)"])
})

test("a secret is hidden in the keys that are named, and hides no finding when a name holds it", async () => {
  const world = await shop(
    {
      "orders-live": { file: "a.csv", key: "id" },
      copy: { file: "b.csv", mirrors: "orders-live" },
      db: { postgres: "postgres://me:orders@127.0.0.1/db", table: "t", external: true },
    },
    { "a.csv": "id,n\nx,1\nkey=orders,1\n", "b.csv": "id,n\nx,1\n" },
  )
  expect(await world.produce("copy")).toEqual([
    "copy has 1 of the 2 rows in orders-live: 1 missing (key=[redacted])",
  ])
})

test("a repeated key is never just behind", async () => {
  const world = await mirrored(3)
  const reasons = await world.produce("copy", () => {
    world.atSource("INSERT INTO t VALUES (2, 'again', 0)")
    world.copy()
  })
  expect(reasons).toEqual(["copy differs from source: 1 duplicated (2)"])
})

test("by count, a copy may trail a growing source, but not fall short of what it had", async () => {
  const world = await mirrored(20, { compare: "count" })
  const run = (where: string) =>
    world.produce("copy", () => {
      world.copy(where)
      world.atSource("INSERT INTO t SELECT max(id) + 1, 'new', 0 FROM t")
    })
  expect(await run("true")).toEqual([])
  expect(await run("id > 5")).toEqual(["copy has 16 of the 22 rows in source: 6 missing"])
})

test("an unreadable source fails the audit, and does not mend a copy that had diverged", async () => {
  const world = await mirrored(20)
  await world.produce("copy", () => world.copy("id > 1"))
  rmSync(world.box.path("source.db"))
  expect([await world.codes("source"), await world.codes("copy")]).toEqual([["unreadable"], ["diverged"]])
  expect(await world.produce("copy")).toEqual([
    expect.stringMatching(/^copy cannot be compared with source: /),
  ])
})
