import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { freePort } from "../../test/support/database-server.ts"
import { shop } from "../../test/support/datasets.ts"
import { type MariadbServer, mariadbPrograms, startMariadb } from "../../test/support/mariadb-server.ts"
import { type PostgresServer, postgresPrograms, startPostgres } from "../../test/support/postgres-server.ts"
import { diffDatasets } from "../measure/diff.ts"

const SERVERS = [
  {
    kind: "postgres",
    programs: postgresPrograms("PostgreSQL datasets"),
    start: startPostgres,
    sleep: "pg_sleep",
  },
  { kind: "mysql", programs: mariadbPrograms("MySQL datasets"), start: startMariadb, sleep: "sleep" },
]

describe.each(SERVERS)("$kind", ({ kind, programs, start, sleep }) => {
  const it = test.skipIf(!programs)
  let server: PostgresServer | MariadbServer
  beforeAll(async () => {
    server = programs && (await start(programs))
    await server?.run(
      "CREATE TABLE stock (id int PRIMARY KEY, item text); INSERT INTO stock VALUES (1, 'tea'), (2, 'jam')",
    )
  })
  afterAll(() => server?.stop())

  const at = (options) => ({ [kind]: server.url, ...options })
  const diff = async (a, b) => {
    const { project } = await shop({ a: at({ key: "id", ...a }), b: at({ key: "id", ...b }) })
    return diffDatasets(project, [project.plan.datasets.a, project.plan.datasets.b])
  }

  it("makes each trouble that dataset's own, with the cause and no secret", async () => {
    const world = await shop({
      fine: at({ table: "stock" }),
      password: { [kind]: server.url.replace(server.password, "wrong-word"), table: "stock" },
      down: { [kind]: server.url.replace(/:\d+\//, `:${await freePort()}/`), table: "stock" },
      table: at({ table: "stokc" }),
      column: at({ table: "stock", date: "bought" }),
      slow: at({ query: `SELECT * FROM stock WHERE ${sleep}(30) IS NOT NULL`, timeout: "1s" }),
      unset: { [kind]: "${NO_SUCH_URL}", table: "stock" },
    })
    expect(await world.check("fine")).toEqual([])
    const causes = {
      password: /password|denied/,
      down: /ECONNREFUSED/,
      table: /stokc/,
      column: /no column "bought"/,
      slow: /took over 1s/,
      unset: /NO_SUCH_URL.* is not set/,
    }
    for (const [name, cause] of Object.entries(causes)) {
      const state = await world.state(name)
      expect(state.problem.cause).toMatch(cause)
      expect(JSON.stringify(state)).not.toMatch(/wrong-word|s3cret/)
    }
  })

  it("cannot be made to write", async () => {
    await server.run(
      kind === "postgres"
        ? "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM stock; SELECT 1'"
        : "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM stock; RETURN 1; END",
    )
    const world = await shop({ wiper: at({ query: "SELECT wipe() AS n" }), stock: at({ table: "stock" }) })
    expect(await world.check("wiper")).toMatchObject([{ sentence: expect.stringMatching(/read.only/i) }])
    expect((await world.state("stock")).rows).toBe(2)
  })

  it("sees the changes that the engine's own hash or collation would hide", async () => {
    await server.run(`CREATE TABLE a (id int PRIMARY KEY, n bigint, d decimal(8, 2), t varchar(9), u varchar(9));
      INSERT INTO a VALUES (1, 1, 1, 'a', 'b'), (2, 1, 0.4, 'a', 'b'), (3, 1, 1, 'a', 'b'), (4, 1, 1, 'a', NULL), (5, 1, 1, '', 'b');
      CREATE TABLE b (id int PRIMARY KEY, n bigint, d decimal(8, 2), t varchar(9), u varchar(9));
      INSERT INTO b VALUES (1, 4294967296, 1, 'a', 'b'), (2, 1, -0.4, 'a', 'b'), (3, 1, 1, 'A', 'b'), (4, 1, 1, NULL, 'a'), (5, 1, 1, NULL, 'b')`)
    expect(await diff({ table: "a" }, { table: "b" })).toMatchObject({ changed: 5 })
  })

  it("sees two rows swap a value", async () => {
    await server.run("CREATE TABLE swapped AS SELECT * FROM stock")
    const world = await shop({ swapped: at({ table: "swapped" }) })
    await world.check("swapped")
    const { changedAt } = await world.state("swapped")
    await server.run("UPDATE swapped SET item = CASE id WHEN 1 THEN 'jam' ELSE 'tea' END")
    await world.check("swapped")
    expect((await world.state("swapped")).changedAt).toBeGreaterThan(changedAt)
  })

  it("brings over more rows than one batch holds", async () => {
    const numbers = kind === "postgres" ? "generate_series(1, 12000) AS s (seq)" : "seq_1_to_12000"
    const report = await diff(
      { query: `SELECT seq AS id, 1 AS n FROM ${numbers}` },
      { query: `SELECT seq AS id, 2 AS n FROM ${numbers}` },
    )
    expect(report).toMatchObject({ changed: 12000, missing: 0, extra: 0 })
  })

  it("passes over dates that are none", async () => {
    await server.run(`CREATE TABLE visits (day date, noted text);
      INSERT INTO visits VALUES ('2026-08-03', '13/08/2026'), ('2026-01-01', '02/01/2026'),
        ('${kind === "postgres" ? "infinity" : "0000-00-00"}', 'soon')`)
    const world = await shop({
      day: at({ table: "visits", date: "day" }),
      noted: at({ table: "visits", date: "noted" }),
    })
    await world.check("day")
    expect((await world.state("day")).age).toMatchObject({
      oldest: Date.UTC(2026, 0, 1),
      newest: Date.UTC(2026, 7, 3),
      undatedRows: 1,
    })
    expect((await world.state("noted")).age).toMatchObject({
      oldest: Date.UTC(2026, 0, 2),
      newest: Date.UTC(2026, 7, 13),
      example: "soon",
    })
  })

  it("tells a row that arrived during a run from one that the run dropped", async () => {
    await server.run("CREATE TABLE live AS SELECT * FROM stock")
    const world = await shop({
      live: at({ table: "live", key: "id" }),
      copy: { file: "copy.csv", mirrors: "live" },
    })
    const reasons = await world.produce("copy", () => {
      world.box.write("copy.csv", "id,item\n1,tea\n")
      return server.run("INSERT INTO live VALUES (3, 'new')")
    })
    expect(reasons).toEqual(["copy has 1 of the 3 rows in live: 1 missing (2)"])
  })

  if (kind !== "postgres") return

  it("reads arrays, JSON, enums and tables named in any case", async () => {
    await server.run(`CREATE TYPE mood AS ENUM ('ok'); CREATE SCHEMA crm;
      CREATE TABLE crm.people (id int, tags text[], doc json, m mood, span interval, raw bytea, cost money);
      INSERT INTO crm.people VALUES (1, '{a,b}', '{"x": 1.0, "y": [2]}', 'ok', '1 day', 'ab', 1.5), (2, '{c}', NULL, NULL, NULL, NULL, NULL);
      CREATE TABLE "Copy" AS SELECT id, tags, '{"y":[2],"x":1}'::jsonb AS doc, m, span, raw, 1.5 AS cost FROM crm.people WHERE id = 1`)
    expect(await diff({ table: "CRM.People", where: { tags: "b" } }, { table: "Copy" })).toMatchObject({
      a: { rows: 1 },
      samples: [],
    })
  })
})
