import { join } from "node:path"
import { DuckDBInstance } from "@duckdb/node-api"
import { MINUTE, SECOND } from "../../src/core/time.ts"
import { figure } from "../../src/core/words.ts"
import { SELF } from "../../src/package.ts"
import type { Project } from "../../src/project.ts"
import { accessToken } from "../../src/server/token.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"
import { ordersSql } from "../orders.ts"
import { runEveryJob } from "../runs.ts"
import { numbered, projectOf, type Served, serve, stop } from "../serving.ts"

const JOBS = 1000
const FEW_RUNS = 100_000
const INTERVAL = 10 * MINUTE

/** Each page, with words that it shows only when it has done its work. */
const PAGES: Readonly<Record<string, string>> = {
  "/": "1–50 of 1,000",
  "/jobs/job-7": "Older",
  "/runs/job-7-50": "Took",
  "/map": "job-7",
  "/incidents": "Incidents",
  "/outbox": "Nothing is waiting",
}

interface Site extends Served {
  read(path: string, expected: string): Promise<void>
}

async function siteOf(bench: Bench, project: Project): Promise<Site> {
  const headers = { authorization: `Bearer ${accessToken(project).login}` }
  await project.store.close()
  const served = await serve(bench, project)
  return {
    ...served,
    async read(path, expected) {
      const page = await (await fetch(new URL(path, served.url), { headers })).text()
      if (!page.includes(expected)) throw new Error(`${path} does not say "${expected}".`)
    },
  }
}

/** Each job's newest run is committed. The earlier ones are copies of its row, interleaved as time would leave them. */
async function withRuns(bench: Bench, runs: number): Promise<Project> {
  const project = await projectOf(bench, `runs-${runs}`, {
    jobs: numbered(JOBS, () => ({ expected: "every 10m" })),
  })
  const startedAt = Date.now() - SECOND
  await runEveryJob(project, startedAt)
  for (let back = runs / JOBS - 1; back > 0; back--) {
    const at = startedAt - back * INTERVAL
    await project.store.run(
      `INSERT INTO runs (id, job, place, outcome, body)
       SELECT job || ?, job, ?, outcome, json_set(body, '$.id', job || ?, '$.place', ?, '$.startedAt', ?, '$.finishedAt', ?)
       FROM runs WHERE seq <= ${JOBS}`,
      [`-${back}`, at, `-${back}`, at, at, at + SECOND],
    )
  }
  return project
}

function command({ env }: Bench, { plan }: Project, name: string): void {
  const output = execute([...SELF, name], { cwd: plan.dir, env })
  if (name === "status" && !output.includes("job-7")) throw new Error("status does not list the jobs.")
}

async function history(bench: Bench): Promise<Comparison[]> {
  const [runs, rounds] = bench.size === "full" ? [10_000_000, 9] : [500_000, 3]
  const comparisons: Comparison[] = []
  const compare = (what: string, { long, short }: Record<"long" | "short", number>): void =>
    void comparisons.push({
      work: `${what}: ${figure(JOBS)} jobs, ${figure(runs)} runs`,
      unit: "ms",
      ours: long,
      reference: { name: `${figure(FEW_RUNS)} runs`, value: short },
      goal: { atMost: 1.5 },
    })

  const [many, few] = [await withRuns(bench, runs), await withRuns(bench, FEW_RUNS)]
  for (const name of ["status", "tick"])
    compare(
      name,
      await race(rounds, { long: () => command(bench, many, name), short: () => command(bench, few, name) }),
    )

  const [long, short] = [await siteOf(bench, many), await siteOf(bench, few)]
  try {
    for (const [path, expected] of Object.entries(PAGES))
      compare(
        path,
        await race(15, { long: () => long.read(path, expected), short: () => short.read(path, expected) }),
      )
    return comparisons
  } finally {
    await Promise.all([stop(long.child), stop(short.child)])
  }
}

async function paging(bench: Bench): Promise<Comparison[]> {
  const rows = bench.size === "full" ? 10_000_000 : 500_000
  const project = await projectOf(bench, "paging", {
    datasets: { orders: { file: "orders.parquet", key: "id" } },
  })
  const duckdb = await (await DuckDBInstance.create()).connect()
  await duckdb.run(`COPY (${ordersSql(rows, 0)}) TO '${join(project.plan.dir, "orders.parquet")}'`)
  duckdb.closeSync()
  const site = await siteOf(bench, project)
  try {
    const times = await race(5, {
      "First page": () => site.read("/datasets/orders/rows", "ORD-25<"),
      "Last page": () => site.read(`/datasets/orders/rows?rows=${rows / 25}`, `ORD-${rows}<`),
      "One row": () => site.read(`/datasets/orders/row?where=id=${rows / 2}`, `ORD-${rows / 2}<`),
    })
    return Object.entries(times).map(([work, ours]) => ({
      work: `${work} of ${figure(rows)} Parquet rows`,
      unit: "ms",
      ours,
      goal: { atMost: 1000 },
    }))
  } finally {
    await stop(site.child)
  }
}

export default async function pages(bench: Bench): Promise<Comparison[]> {
  return [...(await history(bench)), ...(await paging(bench))]
}
