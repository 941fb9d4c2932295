// Who touches which file or table around the config. It is read from schedules and code; nothing is run.
import { basename, join } from "node:path"
import { ARCHIVE_FILES } from "../core/handover/manifest.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { Setting } from "../project.ts"
import { Disk } from "../scan/disk.ts"
import { languageOf } from "../scan/languages.ts"
import type { FoundJob, Place, Use } from "../scan/model.ts"
import { scan } from "../scan/scan.ts"
import { readUserCrontab, USER_CRONTAB } from "../scan/schedules/machine.ts"
import { Trail } from "../scan/trail.ts"
import { Tree } from "../scan/tree.ts"
import { covers, databaseOf, pathOf } from "./old-files.ts"

export interface ConfiguredJob {
  readonly job: JobPlan
  /** The one that it starts comes first. */
  readonly scripts: readonly string[]
  readonly uses: readonly Use[]
}

export interface Surroundings {
  readonly plan: Plan
  readonly root: string
  /** By files that nothing schedules, and by the jobs of other schedulers. */
  readonly uses: readonly Use[]
  readonly scheduled: readonly FoundJob[]
  readonly configured: readonly ConfiguredJob[]
}

export function touches(use: Use, dataset: DatasetPlan | undefined, root: string): boolean {
  if (!dataset) return false
  if (!dataset.table) return covers([pathOf(dataset, root) ?? []].flat(), use.path)
  return (
    use.table === dataset.table.split(".").at(-1) && [undefined, databaseOf(dataset, root)].includes(use.path)
  )
}

function followJobs({ plan }: Setting, root: string): ConfiguredJob[] {
  const [tree, disk] = [new Tree(root, [], true), new Disk()]
  return Object.values(plan.jobs).map((job) => {
    const trail = new Trail(tree, disk)
    for (const command of [job.run, job.sync])
      if (command)
        trail.follow({ command, cwd: root, variables: {}, file: join(root, "stopgap.yaml"), line: 1 })
    const by = { kind: "job", name: job.name } as const
    return { job, scripts: [...trail.scripts], uses: trail.accesses.map((access) => ({ ...access, by })) }
  })
}

/** The user's crontab counts only if it names this folder. One who may not use cron has none. */
function ownCrontab(root: string): string[] {
  try {
    return readUserCrontab()?.includes(`/${basename(root)}`) ? [USER_CRONTAB] : []
  } catch {
    return []
  }
}

export async function surroundingsOf(
  setting: Setting,
  root: string,
  paths: readonly string[],
): Promise<Surroundings> {
  const lookFor = paths.map((path) => basename(path))
  const found = await scan({ root, crontabs: ownCrontab(root), lookFor, now: setting.clock() })
  // An archive or a tracker's export may speak of a file, but does not read it.
  const data = Object.values(setting.plan.datasets).flatMap(
    (dataset) => (dataset.kind === "file" && pathOf(dataset, root)) || [],
  )
  const isCode = ({ file }: Place): boolean =>
    basename(file) !== ARCHIVE_FILES.manifest && !covers(data, file)
  const isTelling = ({ mode, by, file }: Use): boolean =>
    mode !== "names" || by.kind === "job" || languageOf(file) !== undefined
  const uses = found.resources.flatMap(({ path, table, uses }) =>
    uses.map((use) => ({ ...use, path, table })),
  )
  return {
    plan: setting.plan,
    root,
    uses: uses.filter((use) => isCode(use) && isTelling(use)),
    scheduled: found.jobs.filter(isCode),
    configured: followJobs(setting, root),
  }
}
