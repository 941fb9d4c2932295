import { strictEqual } from "node:assert"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { DuckDBInstance } from "@duckdb/node-api"
import type { Run } from "../../src/core/job/run.ts"
import { HOUR, MINUTE, SECOND } from "../../src/core/time.ts"
import { figure } from "../../src/core/words.ts"
import { requestHttp } from "../../src/host/http.ts"
import { datasetStates } from "../../src/measure/states.ts"
import { recentRuns } from "../../src/store/runs.ts"
import { type Bench, type Comparison, percentile } from "../harness.ts"
import { DIFFERING, ordersSql } from "../orders.ts"
import { numbered, projectOf, residentMiB, serving } from "../serving.ts"

const SCHEDULED_JOBS = 10_000
const PING_ID = "5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278"

async function idleMemory(bench: Bench): Promise<Comparison> {
  const project = await projectOf(bench, "idle", {
    jobs: numbered(100, () => ({ expected: "every 1h" })),
    datasets: {
      orders: { file: "orders.csv", key: "id", external: true },
      copy: { file: "copy.csv", key: "id", mirrors: "orders" },
    },
  })
  const rows = Array.from({ length: 100_000 }, (_, id) => `${id},${id % 97}\n`).join("")
  for (const file of ["orders.csv", "copy.csv"])
    writeFileSync(join(project.plan.dir, file), `id,amount\n${rows}`)
  return serving(bench, project, async ({ child }) => {
    await sleep((bench.size === "full" ? 60 : 8) * SECOND)
    if ((await datasetStates.get(project.store, "copy"))?.rows !== 100_000)
      throw new Error("The datasets were not checked.")
    return {
      work: "Idle memory: 100 jobs, datasets checked",
      unit: "MiB",
      ours: residentMiB(child),
      goal: { atMost: 80 },
    }
  })
}

/** 10,000 jobs are spread over a minute. At the quick size, all but those of its first seconds are put off. */
async function lateness(bench: Bench): Promise<Comparison[]> {
  const seconds = bench.size === "full" ? 60 : 5
  const count = Math.floor((SCHEDULED_JOBS * seconds) / 60)
  const opens = Math.ceil(Date.now() / SECOND) * SECOND + 10 * SECOND
  const slotOf = (index: number): number => opens + (index % seconds) * SECOND + (index < count ? 0 : HOUR)
  const jobs = numbered(SCHEDULED_JOBS, (index) => ({
    run: ["true"],
    schedule: new Date(slotOf(index)).toISOString().slice(11, 19),
  }))
  const project = await projectOf(bench, "punctual", { jobs })
  return serving(bench, project, async () => {
    await sleep(opens + seconds * SECOND - Date.now())
    const delays: number[] = []
    for (const [index, name] of Object.keys(jobs).slice(0, count).entries()) {
      let run: Run | undefined
      while (run?.outcome !== "ok") {
        ;[run] = await recentRuns(project.store, name, 1)
        if (Date.now() > opens + 5 * MINUTE) throw new Error(`${name} did not end ok.`)
        if (run?.outcome !== "ok") await sleep(100)
      }
      delays.push((run.finishedAt ?? 0) - slotOf(index))
    }
    const work = `${figure(count)} jobs due over ${seconds} s: from slot to end`
    return [
      { work: `${work}, median`, unit: "ms", ours: percentile(delays, 50) },
      { work: `${work}, worst`, unit: "ms", ours: percentile(delays, 100), goal: { atMost: 1000 } },
    ]
  })
}

/** Pings one after another until `isOver`. Resolves to how long each took. */
async function pingTimes(url: string, isOver: (sent: number) => Promise<boolean>): Promise<number[]> {
  const times: number[] = []
  while (!(await isOver(times.length))) {
    const start = performance.now()
    strictEqual((await requestHttp({ url: `${url}/ping/${PING_ID}` })).status, 200)
    times.push(performance.now() - start)
    await sleep(2)
  }
  return times
}

/** The diff is the server's own first look at a mirror. */
async function pingsDuringDiff(bench: Bench): Promise<Comparison[]> {
  const rows = bench.size === "full" ? 10_000_000 : 1_000_000
  const project = await projectOf(bench, "diffing", {
    jobs: { poller: { expected: "every 1h", ping_id: PING_ID } },
    datasets: {
      orders: { file: "orders.parquet", key: "id", external: true },
      copy: { file: "copy.parquet", key: "id", mirrors: "orders" },
    },
  })
  const duckdb = await (await DuckDBInstance.create()).connect()
  for (const [name, differing] of Object.entries({ orders: 0, copy: DIFFERING }))
    await duckdb.run(`COPY (${ordersSql(rows, differing)}) TO '${join(project.plan.dir, name)}.parquet'`)
  duckdb.closeSync()
  return serving(bench, project, async ({ url }) => {
    const during = await pingTimes(
      url,
      async () => (await datasetStates.get(project.store, "copy")) !== undefined,
    )
    const [found] = (await datasetStates.get(project.store, "copy"))?.mirror?.cohorts ?? []
    strictEqual(found?.counts.changed, DIFFERING)
    const afterwards = await pingTimes(url, async (sent) => sent >= during.length)
    return [50, 99].map((rank) => ({
      work: `A ping during a diff of ${figure(rows)} rows, ${rank}th percentile`,
      unit: "ms",
      ours: percentile(during, rank),
      reference: { name: "afterwards", value: percentile(afterwards, rank) },
    }))
  })
}

export default async function server(bench: Bench): Promise<Comparison[]> {
  return [await idleMemory(bench), ...(await pingsDuringDiff(bench)), ...(await lateness(bench))]
}
