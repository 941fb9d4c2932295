import { archiveFolder, withArchives } from "../config/retirements.ts"
import { StopgapError } from "../core/errors.ts"
import { isRetired } from "../core/handover/retired.ts"
import { type Accepted, type Checksums, type HandoverState, isLossAccepted } from "../core/handover/state.ts"
import { shortHash } from "../core/hash.ts"
import { named } from "../core/names.ts"
import { datasetsOf, type HandoverPlan } from "../core/plan/handover.ts"
import { fingerprintOf } from "../datasets/open.ts"
import { problemOf } from "../measure/observer.ts"
import { type Reading, reading } from "../measure/reading.ts"
import { BUILD } from "../package.ts"
import type { Project } from "../project.ts"
import { Archive, isArchive } from "./archive.ts"
import { type Compared, compareIds } from "./compare-ids.ts"
import { checksumsOf } from "./old-files.ts"
import { oldSystemOf } from "./old-system.ts"
import { frozenSides, liveSides } from "./sides.ts"
import { handoverStates, recordSighting } from "./states.ts"

async function fingerprintFor(
  within: Reading,
  handover: HandoverPlan,
  { losses, reopened }: Accepted,
): Promise<string | undefined> {
  const plans = datasetsOf(handover).map((name) => named("dataset", within.plan.datasets, name))
  const prints = await Promise.all(
    plans.map((plan) => fingerprintOf(plan, within.session.context(within.signal))),
  )
  return prints.includes(undefined)
    ? undefined
    : shortHash(JSON.stringify([BUILD, handover, plans, prints, losses, reopened]))
}

async function compareFrozen(
  within: Reading,
  handover: HandoverPlan,
  archive: Archive,
  accepted: Accepted,
): Promise<Compared> {
  const { to } = handover
  const { ids, closed, losses } = archive.manifest
  // The system that took over has been retired in its turn, and that handover now watches.
  if (isRetired(within.plan, "dataset", to.dataset))
    return { comparison: { ids, closed, faulty: 0, faults: {}, keyless: 0, absent: [] }, stillReopened: [] }
  const sides = await frozenSides(within, handover, archive)
  if (closed > 0 && !sides.new.facts.includes("state") && !isLossAccepted({ losses }, "state"))
    throw new StopgapError(
      `${to.dataset} no longer says which records are closed.`,
      "Check its export, and to.state.",
    )
  return compareIds(within, handover, sides, accepted)
}

function rewrittenSince({ manifest }: Archive, within: Reading, handover: HandoverPlan): Checksums {
  const now = checksumsOf(within, handover, manifest.files)
  return Object.fromEntries(
    Object.entries(now).filter(([path, sha256]) => manifest.checksums[path] !== sha256),
  )
}

async function observe(within: Project & Reading, handover: HandoverPlan): Promise<HandoverState> {
  const { name } = handover
  const before = await handoverStates.get(within.store, name)
  const accepted = before?.accepted ?? {}
  const folder = archiveFolder(within.plan.dir, name)
  const { dependants = [], undescribed = [], rewritten = {} } = before ?? {}
  let seen = { observedAt: within.clock(), isRetired: isArchive(folder), dependants, undescribed, rewritten }
  try {
    const archive = seen.isRetired ? new Archive(folder) : undefined
    const { dependants, undescribed } = await oldSystemOf(within, handover, archive?.manifest)
    seen = {
      ...seen,
      dependants,
      undescribed,
      rewritten: archive ? rewrittenSince(archive, within, handover) : {},
    }

    const fingerprint = await fingerprintFor(within, handover, accepted)
    if (fingerprint && fingerprint === before?.fingerprint)
      return await recordSighting(within, name, { ...seen, fingerprint })
    const { comparison, stillReopened } = archive
      ? await compareFrozen(within, handover, archive, accepted)
      : await compareIds(within, handover, await liveSides(within, handover), accepted)
    return await recordSighting(within, name, { ...seen, fingerprint, comparison }, stillReopened)
  } catch (error) {
    return recordSighting(within, name, { ...seen, problem: problemOf(error) })
  }
}

/** Looks at the handovers now, and records what it finds. One's trouble becomes its own `unreadable`. */
export async function observeHandovers(
  project: Project,
  names: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const plan = withArchives(project.plan)
  for (const name of names)
    await reading({ ...project, plan }, signal, (within) =>
      observe(within, named("handover", plan.handovers, name)),
    )
}
