import { planFromObject } from "../../src/config/parse.ts"
import { datasetConcerns } from "../../src/core/dataset-findings.ts"
import { openSqlite } from "../../src/host/sqlite.ts"
import { auditProduced, prepareAudit } from "../../src/measure/audit.ts"
import { observeDatasets } from "../../src/measure/observe.ts"
import { datasetStates } from "../../src/measure/states.ts"
import { settingOf } from "../../src/open.ts"
import { sandbox } from "./sandbox.ts"

export function runSqlite(path: string, sql: string) {
  const database = openSqlite(path, { busyMs: 5000 })
  try {
    database.exec(sql)
  } finally {
    database.close()
  }
}

/** A setting with these datasets and no store. */
export function settingWith(dir: string, datasets: object, now = "2026-10-16T12:00:00Z") {
  const plan = planFromObject({ datasets }, { dir, hostZone: "UTC" })
  return settingOf(plan, { clock: () => Date.parse(now) })
}

/** A project whose datasets a test changes, produces and checks in this process, under a clock of its own. */
export async function shop(datasets: object, files: Record<string, string> = {}) {
  const box = sandbox({ ...files, "stopgap.yaml": JSON.stringify({ timezone: "UTC", datasets }) })
  // Well ahead of the real clock, so that every file's own time lies in the past.
  let now = Date.now() + 60 * 60_000
  const project = await box.open(() => ++now)
  const producer = { names: ["import"], isKeepingUp: true, lastRunStartedAt: undefined }
  let runs = 0

  return {
    box,
    project,
    producer,
    sqlite: (file: string, sql: string) => runSqlite(box.path(file), sql),
    wait(duration: number) {
      now += duration
    },
    state: (name: string) => datasetStates.get(project.store, name),
    /** Looks at everything, and resolves to the concerns of one dataset. */
    async check(name: string) {
      await observeDatasets(project, Object.keys(datasets))
      const state = await datasetStates.get(project.store, name)
      return datasetConcerns(project.plan.datasets[name], state, producer, now)
    },
    async codes(name: string) {
      return (await this.check(name)).map(({ code }) => code)
    },
    /** Runs `work` as the dataset's producer, and resolves to the reasons why its audit fails. */
    async produce(name: string, work: () => unknown = () => {}) {
      const run = { id: `run-${++runs}`, startedAt: ++now }
      await prepareAudit(project, [name], run)
      await work()
      producer.lastRunStartedAt = run.startedAt
      return auditProduced(project, [name], run)
    },
  }
}
