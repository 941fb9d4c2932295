import { readFileSync, rmSync, utimesSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { shop } from "../../test/support/datasets.ts"
import { DAY, HOUR, MINUTE } from "../core/time.ts"
import { datasetsDue, observeDatasets } from "./observe.ts"
import { acceptDataset, datasetStates, rowsHistory } from "./states.ts"

const csv = (rows: number, note = "x") =>
  `id,note\n${Array.from({ length: rows }, (_, id) => `${id},${note}\n`).join("")}`

async function producing(options = {}) {
  const world = await shop({ it: { file: "it.csv", ...options } })
  const load = (rows: number) => world.produce("it", () => world.box.write("it.csv", csv(rows)))
  return { ...world, load }
}

describe("freshness", () => {
  const concernsOf = async (text: string, options = {}) =>
    (await shop({ it: { file: "it.csv", date: "at", ...options } }, { "it.csv": text })).check("it")

  test("a header with no rows is empty, and has no age", async () => {
    expect(await concernsOf("id,at\n", { max_age: "1d" })).toMatchObject([{ code: "empty" }])
    expect(await concernsOf("id,at\n", { rows: { min: 0 } })).toEqual([])
  })

  test("rows whose times are all missing are undated", async () => {
    expect(await concernsOf("id,at\n1,\n2,\n3,\n")).toMatchObject([
      { code: "undated", sentence: "Column at has no usable date in 3 rows." },
    ])
  })

  test("stale is said with the age for people, and without it for check", async () => {
    expect(await concernsOf("id,at\n1,2020-08-03\n", { max_age: "45d" })).toMatchObject([
      {
        code: "stale",
        sentence: "History stops at 3 Aug 2020. Its max_age is 45d.",
        withAges: expect.stringMatching(/^History stops at 3 Aug 2020, [\d,]+ days ago\./),
      },
    ])
  })

  test("a file with a new time but the same rows, in any order, is stuck", async () => {
    const world = await shop(
      { it: { file: "it.csv", changes_within: "3d" } },
      { "it.csv": "id,note\n1,a\n2,b\n" },
    )
    expect(await world.codes("it")).toEqual([])
    world.wait(4 * DAY)
    const touched = world.project.clock() / 1000
    utimesSync(world.box.write("it.csv", "id,note\n2,b\n1,a\n"), touched, touched)
    expect(await world.codes("it")).toEqual(["stuck"])
    world.box.write("it.csv", "id,note\n2,a\n1,b\n")
    expect(await world.codes("it")).toEqual([])
  })

  test("a table ages by its own contents, not by its neighbours in the file", async () => {
    const world = await shop({ it: { sqlite: "a.db", table: "it", max_age: "2d" } })
    world.sqlite("a.db", "CREATE TABLE it AS SELECT 1 AS id; CREATE TABLE other (id)")
    expect(await world.codes("it")).toEqual([])
    world.wait(3 * DAY)
    world.sqlite("a.db", "INSERT INTO other VALUES (1)")
    expect(await world.codes("it")).toEqual(["stale"])
    world.sqlite("a.db", "UPDATE it SET id = 2")
    expect(await world.codes("it")).toEqual([])
  })
})

describe("volume", () => {
  test("after runs of 110 rows, 111 passes and 440 is swollen until it is accepted", async () => {
    const world = await producing()
    for (const rows of [110, 110, 110, 111]) await world.load(rows)
    expect(await world.codes("it")).toEqual([])
    for (let day = 0; day < 15; day++) expect(await world.load(440)).toEqual([])
    expect(await world.check("it")).toMatchObject([
      { code: "swollen", sentence: "It has 440 rows, far above the usual 110 to 111." },
    ])
    expect(await acceptDataset(world.project, "it")).toEqual(["Accepted 440 rows in it."])
    expect(await world.codes("it")).toEqual([])
    expect(await acceptDataset(world.project, "it")).toEqual([])
  })

  test("no rows stays a finding, and never becomes usual", async () => {
    const world = await producing()
    for (const rows of [124, 124, 124]) await world.load(rows)
    for (let day = 0; day < 4; day++) expect(await world.load(0)).toEqual(["it has no rows"])
    expect(await world.codes("it")).toEqual(["empty"])
    await world.load(30)
    expect(await world.codes("it")).toEqual(["shrunk"])
  })

  test("small numbers may double", async () => {
    const world = await producing({ rows: { min: 0 } })
    for (const rows of [0, 1, 0, 2, 1, 4]) await world.load(rows)
    expect(await world.codes("it")).toEqual([])
  })

  test("a declared range replaces the learned rule, fails the audit, and cannot be accepted away", async () => {
    const world = await producing({ rows: { min: 50, max: 1000 } })
    for (const rows of [100, 100, 100, 900]) expect(await world.load(rows)).toEqual([])
    expect(await world.codes("it")).toEqual([])
    expect(await world.load(20)).toEqual(["it has 20 rows, below the min of 50"])
    expect(await acceptDataset(world.project, "it")).toEqual([])
    expect(await world.codes("it")).toEqual(["shrunk"])
  })

  test("what was learned follows a rename", async () => {
    const world = await producing()
    for (const rows of [110, 110, 110]) await world.load(rows)
    world.box.write("stopgap.yaml", "datasets: { renamed: { file: it.csv, was: it } }")
    world.box.write("it.csv", csv(440))
    const project = await world.box.open()
    await observeDatasets(project, ["renamed"])
    expect([...(await datasetStates.all(project.store))]).toMatchObject([
      ["renamed", { baseline: { flagged: { code: "swollen" } } }],
    ])
    expect(await rowsHistory.recent(project.store, 10, "renamed")).toHaveLength(4)
  })

  test("looking again takes no new value", async () => {
    const world = await producing()
    await world.load(100)
    for (let sweep = 0; sweep < 4; sweep++) await world.check("it")
    world.box.write("it.csv", csv(400))
    expect(await world.codes("it")).toEqual([])
    const history = await rowsHistory.recent(world.project.store, 10, "it")
    expect(history.map(({ body }) => body)).toEqual([{ rows: 400 }, { rows: 100, runId: "run-1" }])
  })

  test("a run that adds fewer than min_added is unproven, and the dataset stuck until one does", async () => {
    const world = await producing({ rows: { min_added: 1 } })
    expect([await world.load(5), await world.load(9)]).toEqual([[], []])
    expect(await world.load(9)).toEqual(["it gained 0 rows, below the min_added of 1"])
    world.wait(DAY)
    expect(await world.codes("it")).toEqual(["stuck"])
    await world.load(10)
    expect(await world.codes("it")).toEqual([])
  })

  test("rows that replace old ones count as added, and rows from before the first run do not", async () => {
    const world = await producing({ key: "id", rows: { min_added: 2 } })
    world.box.write("it.csv", "id,n\n1,a\n2,a\n3,a\n")
    expect(await world.produce("it", () => world.box.write("it.csv", "id,n\n1,b\n2,b\n3,b\n"))).toHaveLength(
      1,
    )
    expect(await world.produce("it", () => world.box.write("it.csv", "id,n\n3,b\n4,b\n5,b\n"))).toEqual([])
  })
})

describe("unreadable", () => {
  test("an empty JSON file fails the audit, and an empty list does not", async () => {
    const world = await shop({ it: { file: "it.json", key: "id", date: "at", rows: { min: 0 } } })
    expect(await world.produce("it", () => world.box.write("it.json", "[]"))).toEqual([])
    expect(await world.produce("it", () => world.box.write("it.json", ""))).toEqual([
      expect.stringMatching(/^it is unreadable: /),
    ])
    expect(await world.codes("it")).toEqual(["unreadable"])
    expect((await world.state("it")).rows).toBeNull()
  })

  test("a note that cannot be read is named, and its copy is not extra", async () => {
    const world = await shop(
      { vault: { notes: "vault", key: "path" }, copy: { file: "copy.csv", mirrors: "vault" } },
      {
        "vault/a.md": "A",
        "vault/b.md": "---\n<% tp.date %>: [\n---\n",
        "copy.csv": "path,n\na.md,1\nb.md,1\n",
      },
    )
    world.producer.isKeepingUp = false
    expect(await world.check("vault")).toMatchObject([
      {
        code: "unreadable",
        sentence: expect.stringMatching(/^1 row read, but 1 record could not be read: b\.md/),
      },
    ])
    expect(await world.check("copy")).toEqual([])
  })

  test.each([
    [{ sqlite: "none.db", table: "t" }, /no database at/],
    [{ sqlite: "text.db", table: "t" }, /not a database/],
    [{ sqlite: "a.db", table: "stokc" }, /has no table "stokc"/],
    [{ sqlite: "a.db", query: "DELETE FROM stock" }, /syntax error/],
    [{ sqlite: "a.db", table: "stock", where: { knd: 1 } }, /no column "knd"/],
  ])("%j says why, and leaves the others to be checked", async (entry, cause) => {
    const world = await shop(
      { it: entry, other: { sqlite: "a.db", table: "stock" } },
      { "text.db": "<html>".repeat(99) },
    )
    world.sqlite("a.db", "CREATE TABLE stock AS SELECT 1 AS kind")
    expect(await world.check("it")).toMatchObject([
      { code: "unreadable", sentence: expect.stringMatching(cause) },
    ])
    expect((await world.state("other")).rows).toBe(1)
  })

  test("a look that is called off records nothing", async () => {
    const world = await shop({ it: { command: "sleep 30", format: "csv" } })
    await expect(
      observeDatasets(world.project, ["it"], { signal: AbortSignal.timeout(200) }),
    ).rejects.toThrow()
    expect(await world.state("it")).toBeUndefined()
  })
})

describe("references", () => {
  const files = {
    "kinds.csv": "name,n\nbackup,1\n1.1,2\n",
    "vault/a.md": "---\nkind: [backup, restore]\n---\n",
    "vault/b.md": '---\nkind: "1.10"\n---\n',
    "vault/c.md": "C",
  }
  const datasets = {
    vault: { notes: "vault", references: { kind: "nas.kinds.name" } },
    "nas.kinds": { file: "kinds.csv" },
  }

  test("values that the other side lacks are named, until it has them", async () => {
    const world = await shop(datasets, files)
    expect(await world.check("vault")).toMatchObject([
      { code: "broken-reference", sentence: "nas.kinds.name lacks 2 values of kind: 1.10 and restore." },
    ])
    world.box.write("kinds.csv", "name,n\nbackup,1\n1.10,2\nrestore,3\n")
    expect(await world.check("vault")).toEqual([])
  })

  test("losing the other side does not mend them", async () => {
    const world = await shop(datasets, files)
    await world.check("vault")
    rmSync(world.box.path("kinds.csv"))
    expect([await world.codes("vault"), await world.codes("nas.kinds")]).toEqual([
      ["broken-reference"],
      ["unreadable"],
    ])
  })
})

test("a changed schema is a finding until it returns or is accepted", async () => {
  const world = await shop({ it: { sqlite: "a.db", table: "t" } })
  const remake = (columns: string) =>
    world.sqlite("a.db", `DROP TABLE IF EXISTS t; CREATE TABLE t (${columns}); INSERT INTO t (id) VALUES (1)`)
  remake("id integer, price real, note text")
  await world.check("it")
  remake("id integer, price text, memo text")
  expect(await world.check("it")).toMatchObject([
    {
      sentence: "Its schema changed: column note is gone; column memo is new; price went from real to text.",
    },
  ])
  remake("NOTE text, id integer, price real")
  expect(await world.codes("it")).toEqual([])
  remake("id integer")
  expect(await world.codes("it")).toEqual(["schema-changed"])
  expect(await acceptDataset(world.project, "it")).toHaveLength(1)
  expect(await world.codes("it")).toEqual([])
})

test("a source is read once, however many datasets are held against it", async () => {
  const world = await shop(
    {
      source: { command: "echo >> reads; cat a.csv", format: "csv", key: "id" },
      a: { file: "a.csv", mirrors: "source", references: { id: "source.id" } },
      b: { file: "a.csv", mirrors: "source" },
    },
    { "a.csv": csv(3) },
  )
  expect(await world.check("a")).toEqual([])
  expect(readFileSync(world.box.path("reads"), "utf8")).toBe("\n")
})

test("local datasets are due every 5 minutes, and remote ones and their copies every hour", async () => {
  const { project, wait } = await shop(
    {
      local: { file: "a.csv" },
      remote: { command: "cat a.csv", format: "csv" },
      copy: { file: "a.csv", mirrors: "remote" },
      rare: { file: "a.csv", check_every: "1d" },
    },
    { "a.csv": csv(1) },
  )
  const due = async () => datasetsDue(project.plan, await datasetStates.all(project.store), project.clock())
  await observeDatasets(project, await due())
  expect(await due()).toEqual([])
  wait(5 * MINUTE)
  expect(await due()).toEqual(["local"])
  wait(HOUR)
  expect(await due()).toEqual(["local", "remote", "copy"])
})

test("a dataset that only another machine can read is not looked at here", async () => {
  const world = await shop({ it: { file: "/elsewhere/it.csv", host: "some-other-machine" } })
  expect([await world.check("it"), await world.state("it")]).toEqual([[], undefined])
})

test("a name that starts an unreadable's sentence keeps its letter case", async () => {
  const world = await shop({ it: { file: "orders.json" } }, { "orders.json": "" })
  expect(await world.check("it")).toMatchObject([{ sentence: "orders.json has nothing in it, not even []." }])
})
