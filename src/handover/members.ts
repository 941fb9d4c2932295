// What belongs to the old system: the registry and what `files` lists, the scripts and jobs that write those, and
// whatever else they write.
import { existsSync } from "node:fs"
import { graphOf } from "../core/graph.ts"
import { own } from "../core/names.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { type HandoverPlan, newDatasetsOf } from "../core/plan/handover.ts"
import type { Use } from "../scan/model.ts"
import { isInside, isPattern, isPlumbing } from "../scan/paths.ts"
import { covers, databaseOf, pathOf, pathsOf } from "./old-files.ts"
import { type ConfiguredJob, type Surroundings, touches } from "./uses.ts"

export interface Members {
  /** Absolute. */
  readonly files: readonly string[]
  readonly jobs: readonly string[]
  readonly datasets: readonly string[]
}

const namesOf = (datasets: readonly DatasetPlan[]): string[] => datasets.map(({ name }) => name)

function writesIn({ uses, configured }: Surroundings): Use[] {
  return [...uses, ...configured.flatMap((job) => job.uses)].filter(({ mode }) => mode === "writes")
}

/** A crontab or a config may write too, by a redirection, but is no part of the system. */
function scriptsWriting(around: Surroundings, dataset: DatasetPlan | undefined): string[] {
  const run = [...around.scheduled, ...around.configured].flatMap(({ scripts }) => scripts)
  const isScript = ({ file, by }: Use): boolean =>
    by.kind === "job" ? run.includes(file) : by.kind !== "config"
  return writesIn(around)
    .filter((use) => touches(use, dataset, around.root) && isScript(use))
    .map(({ file }) => file)
}

/** Logs, locks and credentials are nobody's concern once their writer is gone. */
function outputsOf(around: Surroundings, scripts: readonly string[]): string[] {
  const isWorthALine = (path: string): boolean =>
    isInside(around.root, path) &&
    !isPattern(path) &&
    !isPlumbing(path) &&
    !path.endsWith(".log") &&
    existsSync(path)
  return writesIn(around).flatMap(({ file, path, table }) =>
    covers(scripts, file) && !table && path && isWorthALine(path) ? [path] : [],
  )
}

export function membersOf(around: Surroundings, handover: HandoverPlan, listed: readonly string[]): Members {
  const { plan, root, configured } = around
  const registry = own(plan.datasets, handover.from.dataset)
  const known = [...listed, ...scriptsWriting(around, registry)]
  const candidates = Object.values(plan.datasets).filter(
    ({ name }) => !newDatasetsOf(handover).includes(name),
  )
  const isKnown = (dataset: DatasetPlan): boolean =>
    dataset === registry || covers(known, pathOf(dataset, root) ?? databaseOf(dataset, root))

  const knownData = namesOf(candidates.filter(isKnown))
  const isOld = ({ job: { produces }, scripts }: ConfiguredJob): boolean =>
    covers(known, scripts[0]) || (produces.length > 0 && produces.every((name) => knownData.includes(name)))
  const oldJobs = configured.filter(isOld)
  const jobs = oldJobs.map(({ job }) => job.name)

  const isMadeByThem = ({ name }: DatasetPlan): boolean => {
    const producers = graphOf(plan).producersOf(name)
    return producers.length > 0 && producers.every((job) => jobs.includes(job.name))
  }
  const datasets = namesOf(candidates.filter((dataset) => isKnown(dataset) || isMadeByThem(dataset)))
  const staying = Object.keys(plan.datasets).filter((name) => !datasets.includes(name))

  const scripts = [...known, ...oldJobs.flatMap(({ scripts }) => scripts.slice(0, 1))]
  const outputs = outputsOf(around, scripts).filter((path) => !covers(pathsOf(plan, root, staying), path))
  return { files: [...new Set([...scripts, ...outputs, ...pathsOf(plan, root, datasets)])], jobs, datasets }
}
