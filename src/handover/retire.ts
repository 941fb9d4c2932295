import { archiveFolder } from "../config/retirements.ts"
import { dayOf } from "../core/calendar.ts"
import { StopgapError } from "../core/errors.ts"
import { about, type Finding, sortFindings } from "../core/finding.ts"
import { handoverConcerns } from "../core/handover/concerns.ts"
import { ARCHIVE_FORMAT, type Manifest, systemName } from "../core/handover/manifest.ts"
import type { HandoverState } from "../core/handover/state.ts"
import { named } from "../core/names.ts"
import type { HandoverPlan } from "../core/plan/handover.ts"
import { byCodePoint } from "../core/words.ts"
import { resolvePath } from "../host/paths.ts"
import { type Reading, reading } from "../measure/reading.ts"
import type { Project } from "../project.ts"
import { Archive, isArchive, namesIn } from "./archive.ts"
import { compareIds } from "./compare-ids.ts"
import { freeze } from "./freeze.ts"
import { checksumsOf, entryPath, exportChecksum, pathOf, rootOf } from "./old-files.ts"
import { type OldSystem, oldSystemOf } from "./old-system.ts"
import { liveSides } from "./sides.ts"
import { handoverStates, recordSighting } from "./states.ts"

export interface RetireReport {
  readonly name: string
  /** `ready` is the answer to a dry run that would have retired it. */
  readonly outcome: "retired" | "already-retired" | "ready" | "refused"
  readonly folder: string
  readonly ids: number
  readonly closed: number
  readonly retiredOn: string | null
  /** The jobs that are no longer started or expected. */
  readonly jobs: readonly string[]
  readonly findings: readonly Finding[]
  /** Files of the old system that still need an entry in `files`. */
  readonly undescribed: readonly string[]
  /** Scripts that use its files. They are either part of it too, or must be changed. */
  readonly doubtful: readonly string[]
}

export interface RetireOptions {
  readonly by: string
  readonly dryRun?: boolean
}

function fileTable({ files, from, to }: HandoverPlan, within: Reading): Manifest["files"] {
  const root = rootOf(within)
  const registry = pathOf(named("dataset", within.plan.datasets, from.dataset), root)
  const entries = new Map(registry ? [[registry, { was: "the registry of ids", now: to.dataset }]] : [])
  for (const [path, entry] of Object.entries(files))
    if (entry.was && entry.now) entries.set(resolvePath(root, path), entry)
  return Array.from(entries, ([path, entry]) => ({ path: entryPath(root, path), ...entry })).sort((a, b) =>
    byCodePoint(a.path, b.path),
  )
}

/** It is taken before the ids are compared, so that a write in between shows as a change since the retirement. */
function draftManifest(
  within: Reading,
  handover: HandoverPlan,
  system: OldSystem,
  by: string,
): Omit<Manifest, "ids" | "closed" | "losses"> {
  const { plan, clock } = within
  const root = rootOf(within)
  const tracker = named("dataset", plan.datasets, handover.to.dataset)
  const files = fileTable(handover, within)
  return {
    format: ARCHIVE_FORMAT,
    name: handover.name,
    retiredOn: dayOf(clock(), plan.timezone),
    retiredBy: by,
    from: systemName(named("dataset", plan.datasets, handover.from.dataset)),
    to: { ...systemName(tracker), sha256: exportChecksum(tracker, root) },
    jobs: system.jobs,
    datasets: system.datasets,
    files: files.map(({ path, was, now }) => ({ path, was: within.redact(was), now: within.redact(now) })),
    checksums: checksumsOf(within, handover, files),
  }
}

async function retireNow(
  within: Project & Reading,
  handover: HandoverPlan,
  folder: string,
  { by, dryRun }: RetireOptions,
): Promise<RetireReport> {
  const { name } = handover
  const observedAt = within.clock()
  const { accepted = {} }: Partial<HandoverState> = (await handoverStates.get(within.store, name)) ?? {}
  const system = await oldSystemOf(within, handover)
  const draft = draftManifest(within, handover, system, by)
  const sides = await liveSides(within, handover)
  const { comparison } = await compareIds(within, handover, sides, accepted)
  const { dependants, undescribed, jobs } = system
  const sighting = { observedAt, isRetired: false, comparison, dependants, undescribed, rewritten: {} }
  const findings = sortFindings(
    about("handover", name, handoverConcerns(handover, await recordSighting(within, name, sighting))),
  )

  const { ids, closed, absent } = comparison
  const doubtful = [...new Set(dependants.flatMap(({ script }) => script ?? []))]
  const report = { name, folder, ids, closed, jobs, findings, undescribed, doubtful, retiredOn: null }
  if (findings.length + undescribed.length > 0) return { ...report, outcome: "refused" }
  if (dryRun) return { ...report, outcome: "ready" }
  const losses = (accepted.losses ?? []).filter(({ fact }) => absent.includes(fact))
  const registry = named("dataset", within.plan.datasets, handover.from.dataset)
  await freeze(within, folder, { ...draft, ids, closed, losses }, registry, sides)
  await recordSighting(within, name, { ...sighting, isRetired: true })
  return { ...report, outcome: "retired", retiredOn: draft.retiredOn }
}

/** Asks the new system about every old id and, if all is well, writes the archive. It never touches the old files. */
export async function retire(project: Project, name: string, options: RetireOptions): Promise<RetireReport> {
  const handover = named("handover", project.plan.handovers, name)
  const folder = archiveFolder(project.plan.dir, name)
  if (isArchive(folder)) {
    const { ids, closed, retiredOn, jobs } = new Archive(folder).manifest
    return {
      name,
      outcome: "already-retired",
      folder,
      ids,
      closed,
      retiredOn,
      jobs,
      findings: [],
      undescribed: [],
      doubtful: [],
    }
  }
  if (namesIn(folder).length > 0)
    throw new StopgapError(`${folder} exists, and is no archive.`, "Move it away.")
  if (project.configProblem)
    throw new StopgapError("Nothing is retired while the config is broken.", "Fix it first.")
  return reading(project, undefined, (within) => retireNow(within, handover, folder, options))
}
