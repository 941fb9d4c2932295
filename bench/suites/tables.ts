import { deepStrictEqual, strictEqual } from "node:assert"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { SELF } from "../../src/package.ts"
import { postgresPrograms, startPostgres } from "../../test/support/postgres-server.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"
import { ordersSql } from "../orders.ts"

const TABLES = Array.from({ length: 100 }, (_, index) => `orders_${index}`)
const ROWS = 10_000

export default async function tables({ dir, env, size }: Bench): Promise<Comparison[]> {
  const programs = postgresPrograms("the benchmark of 100 tables")
  if (!programs) return []
  const server = await startPostgres(programs, { autovacuum: "off" })
  try {
    await server.run(
      TABLES.map((table) => `CREATE UNLOGGED TABLE ${table} AS ${ordersSql(ROWS, 0)}`).join(";"),
    )
    await server.run("VACUUM ANALYZE")
    const rules = {
      postgres: "${DATABASE}",
      date: "placed",
      max_age: "36500d",
      rows: { min: ROWS },
      external: true,
    }
    const datasets = Object.fromEntries(TABLES.map((table) => [table, { table, ...rules }]))
    writeFileSync(join(dir, "stopgap.yaml"), JSON.stringify({ datasets }))
    const queries = TABLES.map((table) => `SELECT count(*), min(placed), max(placed) FROM ${table};\n`).join(
      "",
    )

    const options = { cwd: dir, env: { ...env, DATABASE: server.url } }
    const { ours, psql } = await race(size === "full" ? 21 : 7, {
      ours: () => strictEqual(execute([...SELF, "check"], options), ""),
      psql: () => execute([join(programs, "psql"), server.url, "-XAt"], { env, input: queries }),
    })
    const status = JSON.parse(execute([...SELF, "status", "--json"], options))
    deepStrictEqual(
      status.datasets.map(({ rows }: { rows: number }) => rows),
      TABLES.map(() => ROWS),
    )
    const reference = { name: "psql", value: psql }
    return [
      { work: "Count and age of 100 PostgreSQL tables", unit: "ms", ours, reference, goal: { atMost: 2.5 } },
    ]
  } finally {
    await server.stop()
  }
}
