import { join } from "node:path"
import { figure } from "../../src/core/words.ts"
import { mariadbPrograms, startMariadb } from "../../test/support/mariadb-server.ts"
import { postgresPrograms, startPostgres } from "../../test/support/postgres-server.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"
import { DIFFERING, diffOf, ordersSql } from "../orders.ts"

async function againstMariadb(bench: Bench, source: object, rows: number): Promise<Comparison[]> {
  const programs = mariadbPrograms("the diff against MySQL")
  if (!programs) return []
  const server = await startMariadb(programs)
  try {
    const counting = {
      numbers: () => `seq_1_to_${rows}`,
      time: "TIMESTAMP '2026-01-01 00:00:00' + INTERVAL seq SECOND",
    }
    await server.run(`CREATE TABLE b (PRIMARY KEY (id)) AS ${ordersSql(rows, DIFFERING, counting)}`)
    const { ours } = await race(1, {
      ours: () => diffOf(bench, source, { mysql: server.url, table: "b" }, DIFFERING),
    })
    return [{ work: `Diff ${figure(rows)} rows, PostgreSQL against MySQL`, unit: "ms", ours }]
  } finally {
    await server.stop()
  }
}

export default async function diffServers(bench: Bench): Promise<Comparison[]> {
  const programs = postgresPrograms("the PostgreSQL diff")
  if (!programs) return []
  const rows = bench.size === "full" ? 10_000_000 : 500_000
  const server = await startPostgres(programs, { autovacuum: "off" })
  try {
    for (const [table, differing] of Object.entries({ a: 0, b: DIFFERING })) {
      await server.run(
        `CREATE UNLOGGED TABLE ${table} AS ${ordersSql(rows, differing)}; ALTER TABLE ${table} ADD PRIMARY KEY (id)`,
      )
      await server.run(`VACUUM ANALYZE ${table}`)
    }
    const [a, b] = [
      { postgres: server.url, table: "a" },
      { postgres: server.url, table: "b" },
    ]
    const onePass = [
      join(programs, "psql"),
      server.url,
      "-XAtc",
      "SELECT sum(hash_record_extended(a, 0)) FROM a",
    ]
    const { ours, pass } = await race(3, {
      ours: () => diffOf(bench, a, b, DIFFERING),
      pass: () => execute(onePass, { env: bench.env }),
    })
    const { byText } = await race(1, { byText: () => diffOf(bench, a, b, DIFFERING, "code") })
    const work = `Diff ${figure(rows)} rows, PostgreSQL`
    return [
      { work, unit: "ms", ours, reference: { name: "one hash pass", value: pass }, goal: { atMost: 4 } },
      { work: `${work}, by a text key with no index`, unit: "ms", ours: byText },
      ...(await againstMariadb(bench, a, rows)),
    ]
  } finally {
    await server.stop()
  }
}
