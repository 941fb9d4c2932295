import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import type { Run } from "../../src/core/job/run.ts"
import { MINUTE, SECOND } from "../../src/core/time.ts"
import { figure } from "../../src/core/words.ts"
import { datasetStates } from "../../src/measure/states.ts"
import { recentRuns } from "../../src/store/runs.ts"
import type { Bench, Comparison } from "../harness.ts"
import { numbered, projectOf, residentMiB, serve, stop } from "../serving.ts"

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
  const { child } = await serve(bench, project)
  try {
    await sleep((bench.size === "full" ? 60 : 8) * SECOND)
    if ((await datasetStates.get(project.store, "copy"))?.rows !== 100_000)
      throw new Error("The datasets were not checked.")
    return {
      work: "Idle memory: 100 jobs, datasets checked",
      unit: "MiB",
      ours: residentMiB(child),
      goal: { atMost: 80 },
    }
  } finally {
    await stop(child)
    await project.store.close()
  }
}

/** Each job is due once a minute, and as many are due in each second. Only slots inside the window are judged. */
async function lateness(bench: Bench): Promise<Comparison[]> {
  const [seconds, perSecond] = bench.size === "full" ? [60, 10_000 / 60] : [5, 100]
  const count = Math.round(seconds * perSecond)
  const opens = Math.ceil(Date.now() / SECOND) * SECOND + (bench.size === "full" ? 15 : 4) * SECOND
  const slotOf = (index: number): number => opens + (index % seconds) * SECOND
  const jobs = numbered(count, (index) => ({
    run: ["true"],
    schedule: new Date(slotOf(index)).toISOString().slice(11, 19),
  }))
  const project = await projectOf(bench, "punctual", { jobs })
  const { child } = await serve(bench, project)
  try {
    await sleep(opens + seconds * SECOND - Date.now())
    const delays: number[] = []
    for (const [index, name] of Object.keys(jobs).entries()) {
      let run: Run | undefined
      while (run?.outcome !== "ok") {
        ;[run] = await recentRuns(project.store, name, 1)
        if (Date.now() > opens + 5 * MINUTE) throw new Error(`${name} did not end ok.`)
        if (run?.outcome !== "ok") await sleep(100)
      }
      delays.push((run.finishedAt ?? 0) - slotOf(index))
    }
    delays.sort((a, b) => a - b)
    const work = `${figure(count)} jobs due over ${seconds} s: from slot to end`
    return [
      { work: `${work}, median`, unit: "ms", ours: delays[count >> 1] ?? 0 },
      { work: `${work}, worst`, unit: "ms", ours: delays.at(-1) ?? 0, goal: { atMost: 1000 } },
    ]
  } finally {
    await stop(child)
    await project.store.close()
  }
}

export default async function server(bench: Bench): Promise<Comparison[]> {
  return [await idleMemory(bench), ...(await lateness(bench))]
}
