import { strictEqual } from "node:assert"
import { join } from "node:path"
import { DuckDBInstance } from "@duckdb/node-api"
import { figure } from "../../src/core/words.ts"
import { openSqlite } from "../../src/host/sqlite.ts"
import { PACKAGE_ROOT } from "../../src/package.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"
import { DIFFERING, diffOf, ordersSql } from "../orders.ts"

const UNDER_A_GIGABYTE = { atMost: 953 }

async function writeFiles(dir: string, rows: number): Promise<void> {
  const duckdb = await DuckDBInstance.create()
  const connection = await duckdb.connect()
  const files = {
    "a.parquet": 0,
    "a.csv": 0,
    "b.parquet": DIFFERING,
    "b.csv": DIFFERING,
    "all.parquet": rows,
  }
  for (const [file, differing] of Object.entries(files)) {
    await connection.run(`COPY (${ordersSql(rows, differing)}) TO '${join(dir, file)}'`)
  }
  duckdb.closeSync()

  const sqlite = openSqlite(join(dir, "a.db"), { busyMs: 0 })
  const orders = ordersSql(rows, 0, {
    numbers: () =>
      `(WITH RECURSIVE n (seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM n LIMIT ${rows}) SELECT seq FROM n)`,
    time: "datetime('2026-01-01', seq || ' seconds')",
  })
  sqlite.exec(`CREATE TABLE orders (id integer PRIMARY KEY, code text, customer text, amount real, items int, placed text);
    INSERT INTO orders SELECT id, code, customer, round(amount, 2), items, placed FROM (${orders})`)
  sqlite.close()
}

/** A whole process, like Stopgap's, that only counts the rows whose hashes differ. */
function bareJoin({ dir, env }: Bench, format: string): void {
  const side = (name: string): string =>
    `(SELECT id, hash(code, customer, amount, items, placed) AS row FROM '${join(dir, `${name}.${format}`)}') ${name}`
  const sql = `SELECT count(*) FROM ${side("a")} FULL JOIN ${side("b")} USING (id) WHERE a.row IS DISTINCT FROM b.row`
  const script = `require("@duckdb/node-api").DuckDBConnection.create()
    .then((connection) => connection.runAndReadAll(process.argv[1])).then((result) => console.log(String(result.getRows())))`
  strictEqual(Number(execute([process.execPath, "-e", script, sql], { cwd: PACKAGE_ROOT, env })), DIFFERING)
}

export default async function diffFiles(bench: Bench): Promise<Comparison[]> {
  const rows = bench.size === "full" ? 10_000_000 : 500_000
  await writeFiles(bench.dir, rows)
  const comparisons: Comparison[] = []

  const measure = async (work: string, diff: () => number, format?: string): Promise<void> => {
    let memory = 0
    const { ours, bare } = await race(format ? 3 : 1, {
      ours: () => {
        memory = Math.max(memory, diff())
      },
      bare: () => format && bareJoin(bench, format),
    })
    const against = format ? { reference: { name: "DuckDB join", value: bare }, goal: { atMost: 1.3 } } : {}
    comparisons.push(
      { work: `Diff ${figure(rows)} rows, ${work}`, unit: "ms", ours, ...against },
      { work: "  its peak memory", unit: "MiB", ours: memory, goal: UNDER_A_GIGABYTE },
    )
  }

  const [a, b] = [{ file: "a.parquet" }, { file: "b.parquet" }]
  await measure("Parquet", () => diffOf(bench, a, b, DIFFERING), "parquet")
  await measure("CSV", () => diffOf(bench, { file: "a.csv" }, { file: "b.csv" }, DIFFERING), "csv")
  await measure("Parquet, by a text key", () => diffOf(bench, a, b, DIFFERING, "code"))
  await measure("SQLite against Parquet", () =>
    diffOf(bench, { sqlite: "a.db", table: "orders" }, b, DIFFERING),
  )
  await measure("Parquet, every row differs", () => diffOf(bench, a, { file: "all.parquet" }, rows))
  return comparisons
}
