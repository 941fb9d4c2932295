import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import { requestHttp } from "../src/host/http.ts"
import type { Project } from "../src/project.ts"
import { pingUrlsOf } from "../src/watch/ping-urls.ts"
import type { Bench, Comparison } from "./harness.ts"
import { numbered, projectOf, serve, stop } from "./serving.ts"

const JOBS = 100
const CONNECTIONS = 32

interface Load {
  /** Replies with a status below 400. */
  readonly acknowledged: number
  readonly refused: number
  readonly rate: number
  readonly p99: number
}

/** Posts to each of the paths in turn. */
async function wrk(
  { dir }: Bench,
  url: string,
  paths: readonly string[],
  body: string,
  seconds: number,
): Promise<Load> {
  const script = join(dir, "load.lua")
  writeFileSync(
    script,
    `local requests, next = {}, 0
    function init()
      for _, path in ipairs({${paths.map((path) => JSON.stringify(path))}}) do
        table.insert(requests, wrk.format("POST", path, nil, ${JSON.stringify(body)}))
      end
    end
    function request() next = next % #requests + 1; return requests[next] end
    function done(summary, latency)
      print(summary.requests, summary.errors.status, summary.duration, latency:percentile(99))
    end`,
  )
  const { stdout } = await promisify(execFile)("wrk", [
    "-t1",
    `-c${CONNECTIONS}`,
    `-d${seconds}s`,
    "-s",
    script,
    url,
  ])
  const [replies = 0, refused = 0, micros = 0, p99 = 0] =
    stdout.trim().split("\n").at(-1)?.split("\t").map(Number) ?? []
  return {
    acknowledged: replies - refused,
    refused,
    rate: ((replies - refused) / micros) * 1e6,
    p99: p99 / 1000,
  }
}

async function freePort(): Promise<number> {
  const probe = createServer()
  await once(probe.listen(0, "127.0.0.1"), "listening")
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), "close")
  return port
}

async function pushgateway(bench: Bench, seconds: number): Promise<Load> {
  const address = `127.0.0.1:${await freePort()}`
  const child = spawn("prometheus-pushgateway", [`--web.listen-address=${address}`, "--persistence.file="], {
    stdio: "ignore",
  })
  try {
    await once(child, "spawn")
    const isReady = (): Promise<boolean> =>
      requestHttp({ url: `http://${address}/-/ready` }).then(
        ({ status }) => status === 200,
        () => false,
      )
    for (let tries = 0; tries < 100 && !(await isReady()); tries++) await sleep(50)
    const paths = Object.keys(numbered(JOBS, () => 0)).map((job) => `/metrics/job/${job}`)
    await wrk(bench, `http://${address}`, paths, "rows 124\n", 1)
    return await wrk(bench, `http://${address}`, paths, "rows 124\n", seconds)
  } finally {
    await stop(child)
  }
}

/** Ends with `kill -9` under load, and checks that every ping that was acknowledged is in the store. */
async function stopgap(
  bench: Bench,
  project: Project,
  seconds: number,
): Promise<{ bare: Load; counting: Load }> {
  const paths: string[] = []
  for (const job of Object.values(project.plan.jobs)) paths.push((await pingUrlsOf(project, job, "")).url)
  const { url, child } = await serve(bench, project)
  try {
    const warm = await wrk(bench, url, paths, "", 1)
    const bare = await wrk(bench, url, paths, "", seconds)
    const counting = await wrk(bench, url, paths, "count rows 124\n", seconds)
    const [cut] = await Promise.all([
      wrk(bench, url, paths, "", 1),
      sleep(500).then(() => stop(child, "SIGKILL")),
    ])

    const loads = [warm, bare, counting, cut]
    const acknowledged = loads.reduce((sum, load) => sum + load.acknowledged, 0)
    const [stored] = await project.store.all<{ runs: number }>(
      "SELECT CAST(count(*) AS INTEGER) AS runs FROM runs WHERE outcome = 'ok'",
    )
    if (loads.some(({ refused }) => refused > 0)) throw new Error("Some pings were refused.")
    if (!stored || stored.runs < acknowledged)
      throw new Error(`${acknowledged} pings were acknowledged, but ${stored?.runs} are stored.`)
    return { bare, counting }
  } finally {
    await stop(child)
  }
}

/** Pings that are each on disk before their reply, beside pushes that are kept in memory. */
export async function comparePings(
  bench: Bench,
  { store, goal }: { store?: string; goal: number },
): Promise<Comparison[]> {
  const seconds = bench.size === "full" ? 10 : 2
  const project = await projectOf(bench, "pings", {
    store,
    jobs: numbered(JOBS, () => ({ expected: "every 1h" })),
  })
  const { bare, counting } = await stopgap(bench, project, seconds).finally(() => project.store.close())
  const theirs = await pushgateway(bench, seconds)
  const name = "pushgateway"
  return [
    {
      work: `Durable pings, ${CONNECTIONS} connections, ${JOBS} jobs`,
      unit: "/s",
      ours: bare.rate,
      reference: { name, value: theirs.rate },
      goal: { atLeast: goal },
    },
    {
      work: "Their 99th percentile",
      unit: "ms",
      ours: bare.p99,
      reference: { name, value: theirs.p99 },
      goal: { atMost: 1 },
    },
    {
      work: "The same, each with a count in its body",
      unit: "/s",
      ours: counting.rate,
      reference: { name, value: theirs.rate },
    },
  ]
}
