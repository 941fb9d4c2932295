import { deepStrictEqual } from "node:assert"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { SELF } from "../src/package.ts"
import { type Bench, execute } from "./harness.ts"

export const DIFFERING = 100

/** How an engine counts from 1, and adds seconds to a time. */
export interface Counting {
  numbers(rows: number): string
  readonly time: string
}

const STANDARD: Counting = {
  numbers: (rows) => `generate_series(1, ${rows}) AS numbers (seq)`,
  time: "TIMESTAMP '2026-01-01' + seq * INTERVAL '1 second'",
}

/** Orders of six columns, of which `differing` have another amount. */
export function ordersSql(rows: number, differing: number, { numbers, time }: Counting = STANDARD): string {
  const isRaised = differing ? `seq % ${rows / differing} = 0` : "false"
  return `SELECT seq AS id, concat('ORD-', seq) AS code, concat('customer ', seq % 9973) AS customer,
    CAST(seq % 100000 * 0.01 + CASE WHEN ${isRaised} THEN 1 ELSE 0 END AS DECIMAL(10, 2)) AS amount,
    seq % 7 AS items, ${time} AS placed FROM ${numbers(rows)}`
}

/** Runs `stopgap diff` over two config entries and checks its answer. Returns its peak memory in MiB. */
export function diffOf({ dir, env }: Bench, a: object, b: object, changed: number, key = "id"): number {
  writeFileSync(
    join(dir, "stopgap.yaml"),
    JSON.stringify({ datasets: { a: { ...a, key }, b: { ...b, key } } }),
  )
  const memory = join(dir, "peak-memory")
  const [node, cli] = SELF
  const argv = [
    node,
    "--require",
    join(import.meta.dirname, "peak-memory.cjs"),
    cli,
    "diff",
    "a",
    "b",
    "--json",
  ]
  const report = JSON.parse(execute(argv, { cwd: dir, env: { ...env, PEAK_MEMORY_FILE: memory } }, [1]))
  deepStrictEqual([report.missing, report.extra, report.changed], [0, 0, changed])
  return Number(readFileSync(memory, "utf8"))
}
