import { chmodSync, existsSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs"
import fc from "fast-check"
import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { copying, ordersCsv } from "../../../test/support/copies.ts"
import { runSqlite } from "../../../test/support/datasets.ts"
import {
  type PostgresServer,
  postgresPrograms,
  startPostgres,
} from "../../../test/support/postgres-server.ts"
import { openSqlite } from "../../host/sqlite.ts"
import { copyDataset } from "./copy.ts"

const programs = postgresPrograms("copies into PostgreSQL")
let postgres: PostgresServer
let tables = 0
beforeAll(async () => {
  postgres = programs && (await startPostgres(programs, { TimeZone: "Asia/Tokyo", DateStyle: "German" }))
})
afterAll(() => postgres?.stop())

const TARGETS = {
  sqlite: () => ({ sqlite: "out/shop.db", table: "orders" }),
  parquet: () => ({ file: "out/orders.parquet" }),
  csv: () => ({ file: "out/orders.csv" }),
  jsonl: () => ({ file: "out/orders.jsonl" }),
  ...(programs && { postgres: () => ({ postgres: postgres.url, table: `orders_${++tables}` }) }),
}
const CSV = { file: "in.csv" }
const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("")
const note = (text: string) => `---\n${text}\n---\nBody\n`

describe.each(Object.keys(TARGETS))("into %s", (kind) => {
  const into = (source, files, options = {}) => copying(source, { ...TARGETS[kind](), ...options }, files)

  test("adds, changes and deletes by key", async () => {
    const world = await into(CSV, { "in.csv": "id,item\n1,nails\n2,glue\n3,1.1\n" })
    expect(await world.outcome()).toBe("ok")
    world.box.write("in.csv", "id,item\n1,nails\n3,1.10\n007,tape\n")
    expect((await world.run()).notes).toEqual([
      expect.stringMatching(/^Published 3 rows to target: 1 added, (1 changed, )?1 deleted\.$/),
    ])
    expect(await world.rows({ sort: ["item"] })).toEqual([
      { id: "3", item: "1.10" },
      { id: "1", item: "nails" },
      { id: "007", item: "tape" },
    ])
  })

  test("keeps every value exact", async () => {
    const world = await into(
      { file: "in.jsonl" },
      {
        "in.jsonl": `{"id": 9007199254740993, "amount": 12345678901234567.89, "price": -0.40, "ratio": 1e+21, "paid": true, "name": "", "tags": ["a", 1]}
        {"id": 9007199254740992, "amount": 0.10, "price": 3, "ratio": 966.3713407016559, "paid": false, "name": null, "tags": []}
        {"id": 1, "name": "Zoë 表 🙂 \\"x\\", 'y'\\r\\n=2", "@at": "2026-08-03T09:00:00.123456789+02:00"}\n`,
      },
    )
    expect([await world.outcome(), await world.differences()]).toEqual(["ok", []])
    expect(
      await world.rows({
        columns: ["id", "amount", "name", "@at"],
        where: { id: { is: ["9007199254740993", "1"] } },
      }),
    ).toEqual([
      {
        id: "1",
        amount: null,
        name: `Zoë 表 🙂 "x", 'y'\r\n=2`,
        "@at": "2026-08-03T09:00:00.123456789+02:00",
      },
      // A CSV holds "" for an empty text, but is read as a spreadsheet would read it.
      {
        id: "9007199254740993",
        amount: "12345678901234567.89",
        name: kind === "csv" ? null : "",
        "@at": null,
      },
    ])
  })

  test.skipIf(!programs)("keeps a database's types", async () => {
    const query = `SELECT * FROM (VALUES
      (1::int8, -0.40::numeric(9, 2), 0.1::float8, true, date '2026-02-28', timestamp '2026-03-29 02:30:00.5',
        timestamptz '2026-08-03 09:00:00.123456+02', '{"a": [1]}'::jsonb, ARRAY['x', 'y z'], '\\x00ff'::bytea, gen_random_uuid() IS NULL),
      (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) AS t (id, a, b, c, d, e, f, g, h, i, j)`
    const world = await into({ postgres: postgres.url, query }, {})
    expect([await world.outcome(), await world.outcome(), await world.differences()]).toEqual([
      "ok",
      "ok",
      [],
    ])
    expect(Object.keys((await world.rows())[0]).join("")).toBe("idabcdefghij")
  })

  test("refuses to delete over a quarter, even when as many are added, and an acceptance is used once", async () => {
    const from = (first) => ordersCsv(Array.from({ length: 40 }, (_, index) => first + index))
    const world = await into(CSV, { "in.csv": from(10) })
    await world.run()
    world.box.write("in.csv", from(21))
    expect(await world.outcome()).toContain(
      "11 of the 40 rows in target would be deleted (10, 11, 12 and 8 more)",
    )
    await world.accept()
    expect(await world.outcome()).toBe("ok")
    world.box.write("in.csv", from(32))
    expect(await world.outcome()).toMatch(/^unproven/)
  })

  test("refuses an empty source, duplicate keys, rows without a key and a broken rule, with the old rows in place", async () => {
    const world = await into(CSV, { "in.csv": ordersCsv(3) }, { rows: { max: 5 } })
    await world.run()
    for (const [text, reason] of [
      [ordersCsv(0), "source has no rows"],
      [ordersCsv(6), "target would have 6 rows, above the max of 5"],
      [ordersCsv([1, 2, 2, 3]), "source has 1 duplicate key, such as 2"],
      [`${ordersCsv(3)},glue\n`, "source has 1 row without a key"],
    ]) {
      world.box.write("in.csv", text)
      expect(await world.outcome()).toContain(`unproven: nothing was published, because ${reason}`)
      expect(await world.rows()).toHaveLength(3)
    }
    expect(await world.accept()).toEqual([])
    if (kind !== "postgres") expect(readdirSync(world.box.path("out"))).toHaveLength(1)
  })

  test("is emptied where no rows are allowed", async () => {
    const world = await into(
      { file: "in.json" },
      { "in.json": '[{"id": 1, "item": "nails"}]' },
      { rows: { min: 0 } },
    )
    await world.run()
    world.box.write("in.json", "[]")
    expect([await world.outcome(), await world.rows()]).toEqual(["ok", []])
  })

  test("keeps the copy of a note that cannot be read, and follows properties as they come and go", async () => {
    const files = {
      "vault/a.md": note("owner: ann"),
      "vault/b.md": note("kind: backup"),
      "vault/c.md": note("kind: dns"),
    }
    const world = await into({ notes: "vault", key: "path" }, files, { key: "path" })
    await world.run()
    world.box.write("vault/a.md", note("urgent: yes"))
    world.box.write("vault/b.md", note("kind: [unclosed"))
    rmSync(world.box.path("vault/c.md"))
    const run = await world.run()
    expect([run.outcome, run.notes[1]]).toEqual([
      "ok",
      expect.stringContaining("1 record could not be read: b.md"),
    ])
    expect(await world.rows({ columns: ["path", "owner", "kind", "urgent"] })).toEqual([
      { path: "a.md", owner: null, kind: null, urgent: "yes" },
      { path: "b.md", owner: null, kind: "backup", urgent: null },
    ])
  })

  test("deletes nothing while a line cannot be read", async () => {
    const world = await into(CSV, { "in.csv": ordersCsv(3) })
    await world.run()
    world.box.write("in.csv", "id,item\n1,nails\n2,nails,screws\n3,nails\n")
    expect(await world.outcome()).toMatch(
      /^unproven: .*would be deleted \(2\), and in source, 1 record could not be read: in.csv line 3/,
    )
    expect([await world.accept(), (await world.rows()).length]).toEqual([[], 3])
  })

  test("publishes nothing once the run has lost its hold, or when the source is unreadable", async () => {
    const world = await into(CSV, { "in.csv": ordersCsv(3) })
    await world.run()
    world.box.write("in.csv", ordersCsv(4))
    const confirm = () => Promise.reject(new Error("It lost its hold."))
    await expect(copyDataset(world.project, { from: "source", to: "target", confirm })).rejects.toThrow(
      "It lost its hold.",
    )
    world.box.write("in.csv", "<html><body>502</body></html>")
    expect(await world.outcome()).toMatch(/^failed: .*HTML/)
    expect(await world.rows()).toHaveLength(3)
  })
})

// Only the number of rows counts here, so a table and a file stand for all.
test.each(["sqlite", "parquet"])(
  "into %s, it refuses what the learned rule flags until it is accepted, and then takes it for normal",
  async (kind) => {
    const world = await copying(CSV, TARGETS[kind](), { "in.csv": ordersCsv(124) })
    for (let run = 0; run < 3; run++) await world.run()
    world.box.write("in.csv", ordersCsv(492))
    const refusal =
      "unproven: nothing was published, because target would have 492 rows, far above the usual 124 (if that is right: stopgap accept publish)"
    expect([await world.outcome(), await world.outcome(), (await world.rows()).length]).toEqual([
      refusal,
      refusal,
      124,
    ])
    expect(await world.accept("target")).toEqual([
      "Accepted 492 rows in target. To publish: stopgap run publish",
    ])
    expect([await world.outcome(), await world.outcome(), (await world.rows()).length]).toEqual([
      "ok",
      "ok",
      492,
    ])
  },
)

describe.each(programs ? ["sqlite", "postgres"] : ["sqlite"])("into an app's own %s table", (kind) => {
  /** `sql` runs statements in its database, and `select` a query. */
  async function app(schema: string, source: string, options = {}, sourceOptions = {}) {
    const place = kind === "sqlite" ? "shop.db" : await postgres.newDatabase()
    const world = await copying(
      { ...CSV, ...sourceOptions },
      { [kind]: place, table: "orders", ...options },
      { "in.csv": source },
    )
    const sql = (text) =>
      kind === "sqlite" ? runSqlite(world.box.path(place), text) : postgres.run(text, place)
    const select = async (text) => {
      if (kind === "postgres") return (await sql(text)).map(Object.values)
      const database = openSqlite(world.box.path(place), { busyMs: 0 })
      const rows = database.prepare(text).all().map(Object.values)
      database.close()
      return rows
    }
    await sql(schema)
    return { ...world, sql, select }
  }
  const ORDERS =
    "CREATE TABLE orders (id integer PRIMARY KEY, item text); INSERT INTO orders VALUES (1, 'nails'), (2, 'nails');"

  test("leaves its columns, indexes and views alone, and names what it has no place for", async () => {
    const world = await app(
      `CREATE TABLE orders (id integer PRIMARY KEY, title text, views integer DEFAULT 0); CREATE INDEX by_title ON orders (title);
        CREATE VIEW popular AS SELECT id, title, views FROM orders; INSERT INTO orders VALUES (1, 'old', 7)`,
      "ID,item,colour\n1,nails,grey\n2,glue,white\n",
      { columns: { title: "item" } },
    )
    expect((await world.run()).notes).toEqual([
      "Published 2 rows to target: 1 added, 1 changed, 0 deleted.",
      "Left out, because target has no such column: colour.",
    ])
    expect(await world.select("SELECT * FROM popular ORDER BY id")).toEqual([
      [1, "nails", 7],
      [2, "glue", 0],
    ])
    await world.sql("DROP INDEX by_title")
    expect((await world.run()).notes[0]).toContain("0 added, 0 changed, 0 deleted")
  })

  test("reads values as their file spells them", async () => {
    const world = await app(
      "CREATE TABLE orders (id integer, amount numeric(12, 2), paid boolean, day date, seen timestamp)",
      "id;amount;paid;day;seen\n1;1.234,50;yes;31.08.2026;31.08.2026 00:30\n2;;no;;\n",
      { timezone: "Europe/Berlin" },
      { timezone: "Europe/Berlin" },
    )
    expect(await world.outcome()).toBe("ok")
    expect(await world.select("SELECT id FROM orders WHERE amount = 1234.5 AND paid")).toEqual([[1]])
  })

  test("refuses values that its types would change", async () => {
    const world = await app(ORDERS, "id,item\n1,nails\n2,nails\n007,glue\n")
    expect(await world.outcome()).toBe(
      'unproven: nothing was published, because target cannot hold 1 row exactly: "007" would not be found again',
    )
  })

  test.each([
    ["CASCADE", "deleted"],
    ["SET NULL", "changed"],
  ])("refuses deletes that would %s, until they are accepted", async (action, fate) => {
    const world = await app(
      `${ORDERS} CREATE TABLE remarks (about integer REFERENCES orders ON DELETE ${action}); INSERT INTO remarks VALUES (2), (2)`,
      ordersCsv([2, 3]),
    )
    expect(await world.outcome()).toBe("ok")
    world.box.write("in.csv", ordersCsv([3]))
    expect(await world.outcome()).toContain(
      `the deletes would cascade, and 2 rows of remarks would be ${fate}`,
    )
    expect(await world.select("SELECT about FROM remarks")).toEqual([[2], [2]])
    expect(await world.accept("source")).toEqual([])
    expect(await world.accept()).toEqual([
      expect.stringContaining(`with 1 deleted and 2 rows of remarks ${fate}`),
    ])
    expect([await world.outcome(), await world.select("SELECT * FROM remarks WHERE about = 2")]).toEqual([
      "ok",
      [],
    ])
  })

  test("names a foreign key that forbids the deletes", async () => {
    const world = await app(
      `${ORDERS} CREATE TABLE remarks (about integer REFERENCES orders (id)); INSERT INTO remarks VALUES (2)`,
      ordersCsv(1),
    )
    expect(await world.outcome()).toMatch(/forbidden by a foreign key, from 1 row of remarks$/)
  })

  test("undoes all of it when the database turns one row down", async () => {
    const world = await app(`${ORDERS.replace("item text", "item text NOT NULL")}`, "id,item\n1,glue\n3,\n")
    expect(await world.outcome()).toMatch(/^failed: .*Cannot write .*not.null/i)
    expect(await world.select("SELECT * FROM orders ORDER BY id")).toEqual([
      [1, "nails"],
      [2, "nails"],
    ])
  })

  test("does not publish into a table that holds a key twice", async () => {
    const world = await app(
      "CREATE TABLE orders (id integer, item text); INSERT INTO orders VALUES (1, 'a'), (1, 'b')",
      ordersCsv(1),
    )
    expect(await world.outcome()).toContain("target would be left with 2 rows, not 1")
  })
})

test.skipIf(!programs)(
  "PostgreSQL's rounding and cutting are refused, unless a tolerance allows them",
  async () => {
    const url = await postgres.newDatabase()
    await postgres.run(
      "CREATE TABLE orders (id int GENERATED ALWAYS AS IDENTITY, amount numeric(9, 2), code varchar(3), tags int[])",
      url,
    )
    const outcome = async (record, options = {}) =>
      (
        await copying(
          { file: "in.jsonl" },
          { postgres: url, table: "Orders", ...options },
          { "in.jsonl": jsonLines([{ id: 1, ...record }]) },
        )
      ).outcome()
    expect(await outcome({ amount: 1.005 })).toContain('in row 1, the amount "1.005" would become "1.01"')
    expect(await outcome({ code: "abcd" })).toContain('the code "abcd" would become "abc"')
    expect(await outcome({ amount: 1.005, tags: [1, 2] }, { tolerance: 0.01 })).toBe("ok")
  },
)

test("a change of letter case reaches a SQLite column that ignores it", async () => {
  const world = await copying(
    CSV,
    { sqlite: "shop.db", table: "orders" },
    { "in.csv": "id,item\na,NAILS\nB,glue\n" },
  )
  runSqlite(
    world.box.path("shop.db"),
    `CREATE TABLE orders (id TEXT COLLATE NOCASE PRIMARY KEY, item TEXT COLLATE NOCASE) STRICT, WITHOUT ROWID;
      INSERT INTO orders VALUES ('a', 'nails'), ('b', 'glue')`,
  )
  expect([await world.outcome(), await world.differences()]).toEqual(["ok", []])
})

test("one table of a SQLite file is copied to another, by its primary key", async () => {
  const world = await copying(
    { sqlite: "shop.db", table: "a", key: [] },
    { sqlite: "shop.db", table: "b", key: [] },
  )
  runSqlite(
    world.box.path("shop.db"),
    "CREATE TABLE a (id INTEGER PRIMARY KEY, raw BLOB, text TEXT); INSERT INTO a VALUES (1, x'00ff', 'a' || char(0) || 'b')",
  )
  expect([await world.outcome(), await world.rows()]).toEqual([
    "ok",
    [{ id: "1", raw: "00ff", text: "a\0b" }],
  ])
})

test("a first copy that is refused leaves no file behind", async () => {
  const world = await copying(CSV, { sqlite: "shop.db", table: "orders" }, { "in.csv": ordersCsv(0) })
  expect([await world.outcome(), existsSync(world.box.path("shop.db"))]).toEqual([
    expect.stringMatching(/^unproven/),
    false,
  ])
})

test("a file keeps its mode, a link stays a link, and a damaged file is replaced", async () => {
  const world = await copying(CSV, { file: "link.parquet" }, { "in.csv": ordersCsv(2), "real.parquet": "" })
  chmodSync(world.box.path("real.parquet"), 0o640)
  symlinkSync("real.parquet", world.box.path("link.parquet"))
  expect(await world.outcome()).toBe("ok")
  expect(lstatSync(world.box.path("link.parquet")).isSymbolicLink()).toBe(true)
  expect(statSync(world.box.path("real.parquet")).mode & 0o777).toBe(0o640)
})

test("a last row that looks like a total is a record of the CSV that a copy writes", async () => {
  const files = {
    "in.jsonl": jsonLines([
      { id: "Shell", n: 1 },
      { id: "Total", n: 2 },
    ]),
  }
  const world = await copying({ file: "in.jsonl" }, TARGETS.csv(), files)
  expect([await world.outcome(), (await world.rows()).length]).toEqual(["ok", 2])
})

test("declared counts are reported", async () => {
  const world = await copying(
    CSV,
    { file: "out.json" },
    { "in.csv": ordersCsv(2) },
    { counts: { added: { min: 1 } } },
  )
  expect((await world.run()).counts).toEqual({ added: 2 })
})

test.each([
  [{ url: "http://127.0.0.1:1/" }, "Cannot copy into target, whose kind is url."],
  [
    { sqlite: "shop.db", table: "orders", where: { item: "glue" } },
    "Cannot copy into target, which has where.",
  ],
  [{ file: "out/*.csv" }, "Cannot copy into target, which has a glob."],
  [{ file: "orders.xlsx" }, "orders.xlsx as xlsx."],
  [{ sqlite: "in.csv", table: "orders" }, "in.csv: file is not a database"],
  [{ sqlite: "shop.db", table: "orders", key: [] }, "target has no key"],
])("a target that cannot be written is named: %j", async (target, message) => {
  const world = await copying({ ...CSV, key: [] }, target, { "in.csv": ordersCsv(1) })
  expect(await world.outcome()).toContain(message)
  expect(world.box.read("in.csv")).toBe(ordersCsv(1))
})

test.each([200, 30_000])(
  "in a CSV of %i rows no cell is a formula, and all of them read back",
  async (count) => {
    const cell = fc.string({ unit: fc.constantFrom(..."=+-@'\t\r\n\",;1. a"), minLength: 1, maxLength: 5 })
    const records = fc
      .sample(cell, { numRuns: count, seed: 4 })
      .map((text, index) => ({ id: `=${index}`, "@text": text, amount: -1.5 }))
    const world = await copying({ file: "in.jsonl" }, { file: "out.csv" }, { "in.jsonl": jsonLines(records) })
    expect(await world.outcome()).toBe("ok")
    expect(await world.rows({ sort: [] })).toEqual(records.map((record) => ({ ...record, amount: "-1.5" })))
    const { parse } = await import("csv-parse/sync")
    const cells = parse(world.box.read("out.csv")).flat()
    expect(
      cells.filter(
        (text) => /^[-=+@\t\r]/.test(text) && !(text.trim() === text && Number.isFinite(Number(text))),
      ),
    ).toEqual([])
  },
)
