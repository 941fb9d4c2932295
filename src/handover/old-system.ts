// What belongs to the old system, and what outside it still depends on it.
import { existsSync } from "node:fs"
import { graphOf } from "../core/graph.ts"
import type { Manifest } from "../core/handover/manifest.ts"
import { isRetired } from "../core/handover/retired.ts"
import type { Dependant } from "../core/handover/state.ts"
import { own } from "../core/names.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { type HandoverPlan, newDatasetsOf } from "../core/plan/handover.ts"
import type { Plan } from "../core/plan/plan.ts"
import { byCodePoint } from "../core/words.ts"
import { resolvePath } from "../host/paths.ts"
import type { Setting } from "../project.ts"
import { distinct, type Use } from "../scan/model.ts"
import { isInside, isPattern, isPlumbing, shownPlace } from "../scan/paths.ts"
import { entryPath, pathOf, rootOf } from "./old-files.ts"
import { type Surroundings, surroundingsOf } from "./uses.ts"

interface Members {
  /** Absolute. */
  readonly files: readonly string[]
  readonly jobs: readonly string[]
  readonly datasets: readonly string[]
}

export interface OldSystem extends Members {
  /** Its files that have no complete entry in `files`. The registry needs none: the handover itself describes it. */
  readonly undescribed: readonly string[]
  readonly dependants: readonly Dependant[]
}

interface Scene extends Surroundings {
  readonly plan: Plan
  readonly root: string
  readonly handover: HandoverPlan
}

const covers = (paths: readonly string[], path: string | undefined): boolean =>
  path !== undefined && paths.some((other) => isInside(other, path))

function pathsOf(plan: Plan, root: string, datasets: readonly string[]): string[] {
  return datasets.flatMap((name) => {
    const dataset = own(plan.datasets, name)
    return (dataset && pathOf(dataset, root)) ?? []
  })
}

function touches(use: Use, dataset: DatasetPlan | undefined, root: string): boolean {
  if (!dataset?.table) return dataset !== undefined && covers([pathOf(dataset, root) ?? []].flat(), use.path)
  const database = dataset.kind === "sqlite" ? resolvePath(root, String(dataset.location)) : undefined
  return use.table === dataset.table.split(".").at(-1) && (use.path === undefined || use.path === database)
}

/** The registry and what `files` lists; the scripts and jobs that write those; and whatever else they write. */
function membersOf(
  { plan, root, handover, uses, scheduled, configured }: Scene,
  listed: readonly string[],
): Members {
  const registry = own(plan.datasets, handover.from.dataset)
  const successors = newDatasetsOf(handover)
  const writes = [...uses, ...configured.flatMap((job) => job.uses)].filter(({ mode }) => mode === "writes")
  const run = [...scheduled, ...configured].flatMap(({ scripts }) => scripts)
  const isScript = ({ file, by }: Use): boolean =>
    by.kind === "job" ? run.includes(file) : by.kind !== "config"
  const writers = writes
    .filter((use) => touches(use, registry, root) && isScript(use))
    .map(({ file }) => file)
  const known = [...listed, ...writers]

  const candidates = Object.values(plan.datasets).filter(({ name }) => !successors.includes(name))
  const isListed = (dataset: DatasetPlan): boolean =>
    dataset === registry ||
    covers(
      known,
      dataset.kind === "sqlite" ? resolvePath(root, String(dataset.location)) : pathOf(dataset, root),
    )
  const listedData = candidates.filter(isListed).map(({ name }) => name)
  const oldJobs = configured.filter(
    ({ job: { produces }, scripts }) =>
      covers(known, scripts[0]) ||
      (produces.length > 0 && produces.every((name) => listedData.includes(name))),
  )
  const jobs = oldJobs.map(({ job }) => job.name)
  const isMadeByThem = ({ name }: DatasetPlan): boolean => {
    const producers = graphOf(plan).producersOf(name)
    return producers.length > 0 && producers.every((job) => jobs.includes(job.name))
  }
  const datasets = candidates
    .filter((dataset) => isListed(dataset) || isMadeByThem(dataset))
    .map(({ name }) => name)

  const scripts = [...known, ...oldJobs.flatMap(({ scripts }) => scripts.slice(0, 1))]
  const kept = pathsOf(
    plan,
    root,
    Object.keys(plan.datasets).filter((name) => !datasets.includes(name)),
  )
  const isOutput = (path: string): boolean =>
    isInside(root, path) &&
    !isPattern(path) &&
    !isPlumbing(path) &&
    !/\.log$/.test(path) &&
    !covers(kept, path) &&
    existsSync(path)
  const outputs = writes.flatMap(({ file, path, table }) =>
    covers(scripts, file) && !table && path && isOutput(path) ? [path] : [],
  )
  return { files: [...new Set([...scripts, ...outputs, ...pathsOf(plan, root, datasets)])], jobs, datasets }
}

function declaredDependants({ plan }: Scene, { jobs, datasets }: Members): Dependant[] {
  const among = (who: string, mode: Dependant["mode"], names: readonly string[]): Dependant[] =>
    names.filter((name) => datasets.includes(name)).map((what) => ({ who, mode, what }))
  const others = Object.values(plan.jobs).filter(
    ({ name }) => !jobs.includes(name) && !isRetired(plan, "job", name),
  )
  return [
    ...Object.values(plan.readers).flatMap(({ name, reads }) => among(`the reader ${name}`, "reads", reads)),
    ...others.flatMap(({ name, reads, produces }) => [
      ...among(`the job ${name}`, "reads", reads),
      ...among(`the job ${name}`, "writes", produces),
    ]),
  ]
}

function foundDependants({ plan, root, uses, scheduled, configured }: Scene, members: Members): Dependant[] {
  const { files, jobs, datasets } = members
  const datasetOf = (use: Use): string | undefined =>
    datasets.find((name) => touches(use, own(plan.datasets, name), root))
  const using = (who: string, use: Use): Dependant[] => {
    const what = use.path && covers(files, use.path) ? entryPath(root, use.path) : datasetOf(use)
    return what && !covers(files, use.file) ? [{ who, mode: use.mode, what }] : []
  }
  const running = (who: string, scripts: readonly string[]): Dependant[] =>
    scripts
      .filter((script) => covers(files, script))
      .slice(0, 1)
      .map((script) => ({ who, mode: "runs", what: entryPath(root, script) }))
  const others = configured.filter(
    ({ job: { name } }) => !jobs.includes(name) && !isRetired(plan, "job", name),
  )
  return [
    ...uses.flatMap((use) => using(shownPlace(root, use), use)),
    ...scheduled.flatMap((job) => running(shownPlace(root, job), job.scripts)),
    ...others.flatMap(({ job, scripts, uses }) => [
      ...running(`the job ${job.name}`, scripts),
      ...uses.flatMap((use) => using(`the job ${job.name}`, use)),
    ]),
  ]
}

/** Once it is retired, its members are those of its `manifest`. */
export async function oldSystemOf(
  setting: Setting,
  handover: HandoverPlan,
  manifest?: Manifest,
): Promise<OldSystem> {
  const { plan } = setting
  const root = rootOf(setting)
  const absolute = (paths: readonly string[]): string[] => paths.map((path) => resolvePath(root, path))
  const listed = absolute(manifest ? manifest.files.map(({ path }) => path) : Object.keys(handover.files))
  const registry = pathsOf(plan, root, [handover.from.dataset])
  const scene = { plan, root, handover, ...(await surroundingsOf(setting, root, [...listed, ...registry])) }
  const members = manifest
    ? { files: listed, jobs: manifest.jobs, datasets: manifest.datasets }
    : membersOf(scene, listed)

  const described = absolute(
    Object.entries(handover.files).flatMap(([path, { was, now }]) => (was && now ? [path] : [])),
  )
  const undescribed = manifest
    ? []
    : members.files.filter((path) => !covers([...described, ...registry], path))
  const dependants = [...declaredDependants(scene, members), ...foundDependants(scene, members)]
  const spelled = ({ who, what }: Dependant): string => `${who}\0${what}`
  return {
    ...members,
    undescribed: undescribed.map((path) => entryPath(root, path)).sort(byCodePoint),
    dependants: distinct(dependants, spelled).sort((a, b) => byCodePoint(spelled(a), spelled(b))),
  }
}
