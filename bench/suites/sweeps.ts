import { strictEqual } from "node:assert"
import { setTimeout as sleep } from "node:timers/promises"
import { SECOND } from "../../src/core/time.ts"
import { figure } from "../../src/core/words.ts"
import { dossiers } from "../../src/store/alerts.ts"
import { LAST_SWEEP, sweeps } from "../../src/store/sweeps.ts"
import { surveyAndNotify } from "../../src/watch/sweep.ts"
import { type Bench, type Comparison, race } from "../harness.ts"
import { runEveryJob } from "../runs.ts"
import { cpuTime, numbered, projectOf, serving } from "../serving.ts"

/** Every job has failed since the last sweep. Resolves to the milliseconds of that sweep and of the one after it. */
async function stormOf(bench: Bench, jobs: number): Promise<Record<"first" | "next", number>> {
  const project = await projectOf(bench, `storm-${jobs}`, {
    channels: { pager: { command: "true" } },
    notify: ["pager"],
    jobs: numbered(jobs, () => ({ expected: "every 1h" })),
  })
  try {
    await runEveryJob(project, project.clock() - SECOND, 1)
    const sweep = async (): Promise<void> =>
      strictEqual((await surveyAndNotify(project)).findings.length, jobs)
    const times = await race(1, { first: sweep, next: sweep })
    strictEqual((await dossiers.all(project.store)).size, jobs)
    return times
  } finally {
    await project.store.close()
  }
}

async function storm(bench: Bench): Promise<Comparison[]> {
  const jobs = bench.size === "full" ? 20_000 : 5000
  const [large, small] = [await stormOf(bench, jobs), await stormOf(bench, jobs / 10)]
  const against = (sweep: "first" | "next"): Omit<Comparison, "work"> => ({
    unit: "ms",
    ours: large[sweep],
    reference: { name: "a tenth as many", value: small[sweep] },
    goal: { atMost: 15 },
  })
  return [
    { work: `The sweep that finds ${figure(jobs)} jobs failed`, ...against("first") },
    { work: "The sweep after it", ...against("next") },
  ]
}

async function atRest(bench: Bench): Promise<Comparison> {
  const [jobs, settling, seconds] = bench.size === "full" ? [10_000, 20, 60] : [1000, 4, 3]
  const project = await projectOf(bench, "rest", { jobs: numbered(jobs, () => ({ expected: "every 1h" })) })
  await runEveryJob(project, project.clock() - SECOND)
  return serving(bench, project, async ({ child }) => {
    await sleep(settling * SECOND)
    const before = cpuTime(child)
    await sleep(seconds * SECOND)
    const ours = (cpuTime(child) - before) / seconds
    if (!(await sweeps.get(project.store, LAST_SWEEP))) throw new Error("The server has not swept.")
    return {
      work: `CPU time each second: ${figure(jobs)} jobs, no change`,
      unit: "ms",
      ours,
      goal: { atMost: 10 },
    }
  })
}

export default async function sweepCosts(bench: Bench): Promise<Comparison[]> {
  return [...(await storm(bench)), await atRest(bench)]
}
