import { readFileSync } from "node:fs"
import { join } from "node:path"
import { ARCHIVE_FILES, ARCHIVES, type Manifest } from "../core/handover/manifest.ts"
import { withRetirements } from "../core/handover/retired.ts"
import type { Retirement } from "../core/plan/handover.ts"
import type { Plan } from "../core/plan/plan.ts"

export function archiveFolder(dir: string, handover: string): string {
  return join(dir, ARCHIVES, handover)
}

/** Undefined too for an archive that is damaged. It stops no job; `check` says what is wrong with it. */
function retirementIn(folder: string): Retirement | undefined {
  try {
    const { retiredOn, jobs, datasets }: Manifest = JSON.parse(
      readFileSync(join(folder, ARCHIVE_FILES.manifest), "utf8"),
    )
    return { retiredOn, jobs: [...jobs], datasets: [...datasets] }
  } catch {
    return undefined
  }
}

/** A system is retired when its archive exists, so that the fact travels with the config and outlives the store. */
export function withArchives(plan: Plan): Plan {
  return withRetirements(plan, (name) => retirementIn(archiveFolder(plan.dir, name)))
}
