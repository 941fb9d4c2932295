import { strictEqual } from "node:assert"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { figure } from "../../src/core/words.ts"
import { PACKAGE_ROOT, SELF } from "../../src/package.ts"
import { postgresPrograms, startPostgres } from "../../test/support/postgres-server.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"
import { DIFFERING, diffOf, ordersSql } from "../orders.ts"

/** In a whole process, like Stopgap's. */
function duckdb({ env }: Bench, sql: string): void {
  const script = `require("@duckdb/node-api").DuckDBConnection.create().then((it) => it.run(process.argv[1]))`
  execute([process.execPath, "-e", script, sql], { cwd: PACKAGE_ROOT, env })
}

/** Copies a file into `target`, which must then mirror it. Returns the peak memory in MiB. */
function copyOf({ dir, env }: Bench, file: string, target: object): number {
  const datasets = { a: { file, key: "id" }, b: { ...target, key: "id", mirrors: "a", timeout: "1h" } }
  writeFileSync(
    join(dir, "stopgap.yaml"),
    JSON.stringify({ jobs: { copy: { copy: { from: "a", to: "b" } } }, datasets }),
  )
  const memory = join(dir, "peak-memory")
  const argv = [SELF[0], "--require", join(import.meta.dirname, "../peak-memory.cjs"), SELF[1], "run", "copy"]
  strictEqual(execute(argv, { cwd: dir, env: { ...env, PEAK_MEMORY_FILE: memory } }), "")
  return Number(readFileSync(memory, "utf8"))
}

export default async function copy(bench: Bench): Promise<Comparison[]> {
  const { dir, size } = bench
  const rows = size === "full" ? 2_000_000 : 100_000
  for (const [name, differing] of Object.entries({ first: 0, second: DIFFERING }))
    duckdb(bench, `COPY (${ordersSql(rows, differing)}) TO '${join(dir, `${name}.parquet`)}'`)
  const comparisons: Comparison[] = []

  const measure = async (work: string, file: string, target: object): Promise<void> => {
    let memory = 0
    const { ours, bare } = await race(1, {
      ours: () => {
        memory = copyOf(bench, file, target)
      },
      bare: () => duckdb(bench, `COPY (FROM '${join(dir, file)}') TO '${join(dir, "bare.csv")}'`),
    })
    comparisons.push(
      {
        work: `Copy ${figure(rows)} rows ${work}`,
        unit: "ms",
        ours,
        reference: { name: "DuckDB to CSV, unaudited", value: bare },
      },
      { work: "  its peak memory", unit: "MiB", ours: memory, goal: { atMost: 953 } },
    )
  }

  const programs = postgresPrograms("copying into PostgreSQL")
  const postgres = programs ? await startPostgres(programs) : undefined
  const tables = {
    SQLite: { sqlite: "shop.db" },
    ...(postgres && { PostgreSQL: { postgres: postgres.url } }),
  }
  try {
    for (const format of ["parquet", "csv"])
      await measure(`to ${format}`, "first.parquet", { file: `out.${format}` })
    for (const [name, database] of Object.entries(tables)) {
      await measure(`to a new ${name} table`, "first.parquet", { ...database, table: "orders" })
      await measure(`to it again, ${DIFFERING} differ`, "second.parquet", { ...database, table: "orders" })
    }
  } finally {
    await postgres?.stop()
  }

  const [here, there] = [{ file: "first.parquet" }, { file: "second.parquet" }]
  const { far, near } = await race(3, {
    far: () => diffOf(bench, here, { ...there, via: SELF }, DIFFERING),
    near: () => diffOf(bench, here, there, DIFFERING),
  })
  const work = `Diff ${figure(rows)} rows, one side via another process`
  return [...comparisons, { work, unit: "ms", ours: far, reference: { name: "both here", value: near } }]
}
