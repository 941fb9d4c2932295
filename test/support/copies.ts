import { acceptCopies } from "../../src/measure/copy/memory.ts"
import { diffDatasets } from "../../src/measure/diff.ts"
import { pageOfRows } from "../../src/measure/rows.ts"
import { runJob } from "../../src/run/run-job.ts"
import { sandbox } from "./sandbox.ts"

/** A CSV of these ids, or of 1 to this many. */
export function ordersCsv(ids: number | number[], item = "nails") {
  const all = typeof ids === "number" ? Array.from({ length: ids }, (_, index) => index + 1) : ids
  return `id,item\n${all.map((id) => `${id},${item}\n`).join("")}`
}

export function copyConfig(source: object, target: object, job: object = {}) {
  return JSON.stringify({
    timezone: "UTC",
    jobs: { publish: { copy: { from: "source", to: "target" }, ...job } },
    datasets: {
      source: { key: "id", external: true, ...source },
      target: { mirrors: "source", key: "id", ...target },
    },
  })
}

/** A project whose job `publish` copies `source` to `target`, run in this process. */
export async function copying(
  source: object,
  target: object,
  files: Record<string, string> = {},
  job: object = {},
) {
  const box = sandbox({ ...files, "stopgap.yaml": copyConfig(source, target, job) })
  const project = await box.open()
  const { datasets, jobs } = project.plan
  return {
    box,
    project,
    async run() {
      const { run } = await runJob(project, jobs.publish, {
        origin: { trigger: "hand", user: "operator", host: "shop", zone: "UTC" },
      })
      return run
    },
    /** "ok", or the outcome and its reason. */
    async outcome() {
      const { outcome, reason } = await this.run()
      return reason ? `${outcome}: ${reason}` : outcome
    },
    accept: (name = "publish") => acceptCopies(project, name),
    rows: async (request = {}) =>
      (await pageOfRows(project, datasets.target, { sort: datasets.target.key, ...request })).rows,
    differences: async () => (await diffDatasets(project, [datasets.source, datasets.target])).samples,
  }
}
