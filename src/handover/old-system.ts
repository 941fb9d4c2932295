import type { Manifest } from "../core/handover/manifest.ts"
import type { Dependant } from "../core/handover/state.ts"
import type { HandoverPlan } from "../core/plan/handover.ts"
import { byCodePoint } from "../core/words.ts"
import { resolvePath } from "../host/paths.ts"
import type { Setting } from "../project.ts"
import { dependantsOf } from "./dependants.ts"
import { type Members, membersOf } from "./members.ts"
import { covers, entryPath, pathsOf, rootOf } from "./old-files.ts"
import { surroundingsOf } from "./uses.ts"

export interface OldSystem extends Members {
  /** Its files that have no complete entry in `files`. */
  readonly undescribed: readonly string[]
  readonly dependants: readonly Dependant[]
}

/** Once it is retired, its members are those of its `manifest`. */
export async function oldSystemOf(
  setting: Setting,
  handover: HandoverPlan,
  manifest?: Manifest,
): Promise<OldSystem> {
  const root = rootOf(setting)
  const absolute = (path: string): string => resolvePath(root, path)
  const listed = (manifest?.files.map(({ path }) => path) ?? Object.keys(handover.files)).map(absolute)
  const registry = pathsOf(setting.plan, root, [handover.from.dataset])
  const around = await surroundingsOf(setting, root, [...listed, ...registry])
  const members = manifest
    ? { files: listed, jobs: manifest.jobs, datasets: manifest.datasets }
    : membersOf(around, handover, listed)

  const described = Object.entries(handover.files).flatMap(([path, { was, now }]) =>
    was && now ? absolute(path) : [],
  )
  // The handover itself says what the registry was and what replaced it, but that alone describes no system.
  const settled = described.length > 0 ? [...described, ...registry] : []
  const undescribed = manifest ? [] : members.files.filter((path) => !covers(settled, path))
  return {
    ...members,
    undescribed: undescribed.map((path) => entryPath(root, path)).sort(byCodePoint),
    dependants: dependantsOf(around, handover, members),
  }
}
