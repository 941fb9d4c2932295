import { setTimeout as sleep } from "node:timers/promises"
import { type Instant, MINUTE, SECOND } from "../../src/core/time.ts"
import { counted, figure } from "../../src/core/words.ts"
import type { Project } from "../../src/project.ts"
import { surveyAndNotify } from "../../src/watch/sweep.ts"
import { postgresPrograms, startPostgres } from "../../test/support/postgres-server.ts"
import { type Bench, type Comparison, race } from "../harness.ts"
import { comparePings } from "../pings.ts"
import { runEveryJob } from "../runs.ts"
import { numbered, projectOf, serve, stop } from "../serving.ts"

interface Progress {
  readonly runs: number
  readonly jobs: number
  readonly ok: number
  readonly hosts: number
}

async function progressOf({ store }: Project): Promise<Progress> {
  const [row] = await store.all<Progress>(
    `SELECT count(*) AS runs, count(DISTINCT job) AS jobs, count(*) FILTER (WHERE outcome = 'ok') AS ok,
       count(DISTINCT body::json ->> 'host') AS hosts FROM runs`,
  )
  return row as Progress
}

/** Resolves to when the last one ended. Each job must have run once, and every node must have had a share. */
async function allEnded(project: Project, jobs: number, nodes: number, slot: Instant): Promise<Instant> {
  await sleep(slot - Date.now())
  const okRuns = "SELECT 1 FROM runs WHERE outcome = 'ok' LIMIT 1 OFFSET ?"
  while ((await project.store.all(okRuns, [jobs - 1])).length === 0 && Date.now() < slot + 5 * MINUTE)
    await sleep(100)
  const endedAt = Date.now()
  const progress = await progressOf(project)
  if (progress.runs === jobs && progress.jobs === jobs && progress.ok === jobs && progress.hosts === nodes)
    return endedAt
  throw new Error(`Expected ${jobs} runs on ${nodes} nodes, but found ${JSON.stringify(progress)}.`)
}

/** All jobs fall due in the same second. */
async function dispatchRate(bench: Bench, store: string, nodes: number): Promise<Comparison> {
  const jobs = bench.size === "full" ? 5000 : 500
  const slot = Math.ceil(Date.now() / SECOND) * SECOND + (bench.size === "full" ? 10 : 5) * SECOND
  const schedule = new Date(slot).toISOString().replace(/T(.{8}).*/, " $1 UTC")
  const project = await projectOf(bench, `nodes-${nodes}`, {
    store: `${store}?schema=nodes_${nodes}`,
    jobs: numbered(jobs, () => ({ run: ["true"], schedule })),
  })
  const servers = await Promise.all(
    Array.from({ length: nodes }, (_, node) =>
      serve({ ...bench, env: { ...bench.env, STOPGAP_HOST: `node-${node}` } }, project),
    ),
  )
  try {
    const took = (await allEnded(project, jobs, nodes, slot)) - slot
    const work = `Runs of true, ${figure(jobs)} due at once, ${counted(nodes, "node")} on this machine`
    return { work, unit: "/s", ours: (jobs / took) * SECOND }
  } finally {
    await Promise.all(servers.map(({ child }) => stop(child)))
    await project.store.close()
  }
}

async function sweepCost(bench: Bench, store: string): Promise<Comparison> {
  const jobs = bench.size === "full" ? 100_000 : 10_000
  const project = await projectOf(bench, "sweep", {
    store: `${store}?schema=sweep`,
    jobs: numbered(jobs, () => ({ expected: "every 1h" })),
  })
  try {
    await runEveryJob(project, project.clock() - SECOND)
    const { sweep } = await race(5, {
      async sweep() {
        const { findings, jobs: states } = await surveyAndNotify(project)
        if (findings.length > 0 || states.size !== jobs) throw new Error("The sweep's answer is wrong.")
      },
    })
    return { work: `A sweep of ${figure(jobs)} jobs`, unit: "ms", ours: sweep }
  } finally {
    await project.store.close()
  }
}

/** The server is on this machine, with PostgreSQL's default durability. */
export default async function postgres(bench: Bench): Promise<Comparison[]> {
  const programs = postgresPrograms("the PostgreSQL benchmarks")
  if (!programs) return []
  const server = await startPostgres(programs, { fsync: "on" })
  try {
    const comparisons = await comparePings(bench, { store: server.url, goal: 4 })
    for (const nodes of [1, 2, 3]) comparisons.push(await dispatchRate(bench, server.url, nodes))
    return [...comparisons, await sweepCost(bench, server.url)]
  } finally {
    await server.stop()
  }
}
