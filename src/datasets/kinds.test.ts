import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { DuckDBInstance } from "@duckdb/node-api"
import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { runSqlite, settingWith } from "../../test/support/datasets.ts"
import { httpServer } from "../../test/support/http-server.ts"
import { mariadbPrograms, startMariadb } from "../../test/support/mariadb-server.ts"
import { postgresPrograms, startPostgres } from "../../test/support/postgres-server.ts"
import { contextIn } from "../../test/support/read-source.ts"
import { sshdProgram, startSshd } from "../../test/support/sshd.ts"
import { measureAge } from "../measure/age.ts"
import { diffDatasets } from "../measure/diff.ts"
import { pageOfRows } from "../measure/rows.ts"
import { withDatasets } from "./open.ts"
import { literal } from "./sql.ts"

// One contract for every kind: the same awkward rows, stored as each would store them, give the same answers.

const COLUMNS = ["shop", "id", "name", "amount", "ratio", "paid", "seen", "day"]
const ORDERS = [
  [
    "köln",
    "9007199254740993",
    "Zoë 表 🙂",
    "-0.40",
    "0.125",
    true,
    "2026-08-03T09:00:00.123456Z",
    "2026-08-03",
  ],
  [
    "köln",
    "9007199254740992",
    'O\'Brien, "Bob"',
    "1234567.89",
    "7",
    false,
    "2026-01-01T01:30:00+02:00",
    "2025-12-31",
  ],
  ["Köln", "9007199254740993", "back\\slash 100%", "0.00", "966.3713407016559", true, null, "2026-02-28"],
  ["1.10", "1", "007", null, "1e+21", false, "2026-03-29T01:00:00Z", null],
  ["1.1", "1", null, "5.00", null, null, "2026-05-04T09:00:00.5Z", "2026-05-04"],
]

const edited = (row, changes) => row.map((cell, at) => (COLUMNS[at] in changes ? changes[COLUMNS[at]] : cell))

/** Each change is as small as its type allows. */
const DAMAGED = [
  edited(ORDERS[0], { seen: "2026-08-03T09:00:00.123457Z", amount: "0.40" }),
  edited(ORDERS[1], { id: "9007199254740994" }),
  edited(ORDERS[2], { paid: false, name: "back\\slash 100% " }),
  edited(ORDERS[3], { name: "7" }),
  ORDERS[4],
  ORDERS[4],
  edited(ORDERS[4], { shop: null }),
]

const dir = mkdtempSync(join(tmpdir(), "stopgap-kinds-"))
const programs = { postgres: postgresPrograms("the postgres kind"), mysql: mariadbPrograms("the mysql kind") }
const sshd = sshdProgram("the kinds via ssh")
Object.assign(programs, { far_sqlite: sshd, far_postgres: programs.postgres && sshd })
const servers = {}

const isNumber = (at: number) => ["id", "amount", "ratio"].includes(COLUMNS[at])
const sqlRows = (rows, quote = literal) =>
  rows.map(
    (row) =>
      `(${row.map((cell, at) => (typeof cell === "string" ? quote(cell, COLUMNS[at]) : String(cell)))})`,
  )
const fields = (row) =>
  row.map((cell, at) => [COLUMNS[at], cell && isNumber(at) ? cell : JSON.stringify(cell)])
const jsonOf = (row) => `{${fields(row).map(([name, value]) => `"${name}": ${value}`)}}`
const textOf = (rows, separator) =>
  [COLUMNS, ...rows]
    .map((row) =>
      row.map((cell) => (cell === null ? "" : `"${String(cell).replaceAll('"', '""')}"`)).join(separator),
    )
    .join("\r\n")
const typedTable = (name, time, double = "double precision") =>
  `CREATE TABLE ${name} (shop varchar(20), id bigint, name varchar(40), amount decimal(12, 2), ratio ${double},
    paid boolean, seen ${time}, day date);`

function saved(name: string, text: string) {
  writeFileSync(join(dir, name), text)
  return { file: name }
}

/** Each stores rows under a name, and resolves to the config entry that reads them. */
const KINDS = {
  csv: (name, rows) => saved(`${name}.csv`, textOf(rows, ",")),
  tsv: (name, rows) => saved(`${name}.tsv`, textOf(rows, "\t")),
  json: (name, rows) => saved(`${name}.json`, `{"orders": [${rows.map(jsonOf)}]}`),
  jsonl: (name, rows) => saved(`${name}.jsonl`, `${rows.map(jsonOf).join("\n")}\n`),
  command: (name, rows) => ({ command: ["cat", KINDS.csv(`${name}-out`, rows).file], format: "csv" }),
  url: (name, rows) => ({ url: `\${SERVER}/${KINDS.json(`${name}-reply`, rows).file}` }),
  notes(name, rows) {
    mkdirSync(join(dir, name))
    for (const [index, row] of rows.entries()) {
      const lines = fields(row).map(([property, value]) => `${property}: ${value}\n`)
      saved(`${name}/${index}.md`, `---\n${lines.join("")}---\n`)
    }
    return { notes: name, ignore: ["path"] }
  },
  async parquet(name, rows) {
    const duckdb = await DuckDBInstance.create()
    await (
      await duckdb.connect()
    ).run(`${typedTable(name, "timestamptz")} INSERT INTO ${name} VALUES ${sqlRows(rows)};
      COPY ${name} TO ${literal(join(dir, `${name}.parquet`))}`)
    duckdb.closeSync()
    return { file: `${name}.parquet` }
  },
  sqlite(name, rows) {
    runSqlite(
      join(dir, "shop.db"),
      `${typedTable(name, "datetime")} INSERT INTO ${name} VALUES ${sqlRows(rows)}`,
    )
    return { sqlite: "shop.db", table: name }
  },
  async postgres(name, rows) {
    await servers.postgres.run(
      `${typedTable(name, "timestamptz")} INSERT INTO ${name} VALUES ${sqlRows(rows)}`,
    )
    return { postgres: servers.postgres.url, table: name }
  },
  async mysql(name, rows) {
    const inUtc = (time) => new Date(time).toISOString().slice(0, 19) + (/\.\d+/.exec(time) ?? "")
    const quote = (cell, column) => literal(column === "seen" ? inUtc(cell) : cell.replaceAll("\\", "\\\\"))
    await servers.mysql.run(`SET time_zone = '+00:00'; ${typedTable(name, "timestamp(6) NULL")}
      INSERT INTO ${name} VALUES ${sqlRows(rows, quote)}`)
    return { mysql: servers.mysql.url, query: `SELECT * FROM ${name}; -- all of them` }
  },
  // One that has to move its rows to hash them, and one that hashes them where they are.
  far_sqlite: (name, rows) => ({
    ...KINDS.sqlite(name, rows),
    sqlite: join(dir, "shop.db"),
    via: servers.ssh.via,
  }),
  far_postgres: async (name, rows) => ({ ...(await KINDS.postgres(name, rows)), via: servers.ssh.via }),
}

const kinds = Object.keys(KINDS).filter((kind) => !(kind in programs) || programs[kind])
const entries = {}

beforeAll(async () => {
  // Servers that are set up unlike the machine that reads them.
  const odd = { TimeZone: "Asia/Tokyo", DateStyle: "German", extra_float_digits: "0" }
  if (programs.postgres) servers.postgres = await startPostgres(programs.postgres, odd)
  if (programs.mysql) servers.mysql = await startMariadb(programs.mysql)
  if (sshd) servers.ssh = await startSshd(sshd)
  await servers.mysql?.run("SET GLOBAL time_zone = '+09:00'")
  for (const kind of kinds) {
    for (const [name, rows] of Object.entries({ orders: ORDERS, damaged: DAMAGED })) {
      entries[`${kind}-${name}`] = await KINDS[kind](`${name}_${kind}`, rows)
    }
  }
})

afterAll(async () => {
  for (const server of Object.values(servers)) await server.stop()
  rmSync(dir, { recursive: true })
})

/** A setting with the named datasets, each with these options, followed by their plans. */
async function opened(names: string[], options = {}) {
  const server = await httpServer(({ path }, response) => response.end(readFileSync(join(dir, path))))
  const entryOf = (name) => JSON.parse(JSON.stringify(entries[name]).replace("${SERVER}", server.url))
  const setting = settingWith(
    dir,
    Object.fromEntries(names.map((name) => [name, { key: ["shop", "id"], ...entryOf(name), ...options }])),
  )
  return [setting, ...names.map((name) => setting.plan.datasets[name])]
}

async function diff(a: string, b: string, options = {}) {
  const [setting, ...plans] = await opened([a, b], options)
  return diffDatasets(setting, plans)
}

describe.each(kinds)("%s", (kind) => {
  const name = `${kind}-orders`
  const page = async (request, options = {}) => pageOfRows(...(await opened([name], options)), request)
  const age = async (options) => measureAge(...(await opened([name], options)))

  test("hands over keys and text exactly", async () => {
    const { rows, total } = await page({ columns: ["shop", "id", "name"] })
    expect(total).toBe(5)
    expect(rows.map(Object.values)).toEqual(ORDERS.map((row) => row.slice(0, 3)))
  })

  test("filters by text, id, truth and absence", async () => {
    const conditions = [
      [{ shop: "köln" }, 2],
      [{ shop: "1.10" }, 1],
      [{ id: "9007199254740993" }, 2],
      [{ name: ["007", 'O\'Brien, "Bob"', "back\\slash 100%"] }, 3],
      [{ name: { not: "007" } }, 4],
      [{ name: null }, 1],
      [{ amount: { not: null } }, 4],
      [{ paid: true }, 2],
      [{ paid: false, shop: "köln" }, 1],
      [{ day: "2026-02-28" }, 1],
      [{ shop: { starts_with: "kö" } }, 2],
      [{ name: { contains: "0%" } }, 1],
    ]
    const context = contextIn(dir) // One login and one engine serve them all.
    for (const [where, rows] of conditions) {
      const [, plan] = await opened([name], { where })
      expect([where, await withDatasets([plan], context, ([it]) => it.count())]).toEqual([where, rows])
    }
  })

  test("pages, sorts and searches", async () => {
    const { rows } = await page(
      {
        columns: ["day"],
        where: { day: { not: [null] } },
        sort: ["amount"],
        descending: true,
        offset: 1,
        limit: 1,
      },
      { where: { amount: { not: null } } },
    )
    expect(rows).toEqual([{ day: "2026-05-04" }])
    expect((await page({ search: "o'BRIEN" })).total).toBe(1)
  })

  test("dates its rows by a time or by a day, in the dataset's zone", async () => {
    expect(await age({ date: "seen", timezone: "Europe/Berlin" })).toMatchObject({
      rows: 5,
      oldest: "2026-01-01",
      oldestAt: "2025-12-31T23:30:00.000Z",
      newestAt: "2026-08-03T09:00:00.123Z",
      undatedRows: 1,
      sentence: "History stops at 3 Aug 2026, 74 days ago.",
    })
    expect(await age({ date: "DAY", timezone: "America/Los_Angeles" })).toMatchObject({
      oldest: "2025-12-31",
      newest: "2026-08-03",
      days: 74,
    })
  })

  test("names a column that it lacks", async () => {
    await expect(age({ date: "dya" })).rejects.toMatchObject({
      message: expect.stringContaining(`${name} has no column "dya".`),
      next: 'Did you mean "day"?',
    })
  })

  test("is the same as every other kind", async () => {
    for (const other of kinds.slice(kinds.indexOf(kind))) {
      const { samples, columns } = await diff(name, `${other}-orders`)
      expect([other, samples]).toEqual([other, []])
      expect(columns).toEqual(expect.arrayContaining(COLUMNS.slice(2)))
    }
  })

  test.each([...new Set([kind, "csv", "parquet"])])("shows the least damage against %s", async (other) => {
    const { samples } = await diff(`${other}-orders`, `${kind}-damaged`, { ignore: ["path", "title"] })
    expect(
      samples.map(({ kind, key, changes }) => [kind, key, ...changes.map(({ column }) => column)]),
    ).toEqual([
      ["missing", "köln, 9007199254740992"],
      ["extra", "köln, 9007199254740994"],
      ["changed", "1.10, 1", "name"],
      ["changed", "Köln, 9007199254740993", "name", "paid"],
      ["changed", "köln, 9007199254740993", "amount", "seen"],
      ["duplicated", "1.1, 1"],
      ["keyless", ", 1"],
    ])
  })

  test("finds a key that both sides repeat", async () => {
    expect(await diff(`${kind}-damaged`, `${kind}-damaged`)).toMatchObject({
      duplicated: 1,
      keyless: 2,
      changed: 0,
    })
  })

  test("is matched on a time, or on whole rows, by meaning", async () => {
    expect(await diff("csv-orders", name, { key: "seen" })).toMatchObject({
      missing: 0,
      extra: 0,
      changed: 0,
      keyless: 2,
    })
    expect(await diff("parquet-orders", name, { key: [] })).toMatchObject({ missing: 0, extra: 0 })
  })
})
