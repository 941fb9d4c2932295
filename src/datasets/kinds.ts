import { StopgapError } from "../core/errors.ts"
import type { DatasetKind } from "../core/plan/dataset.ts"
import type { Kind } from "./port.ts"

/** Each is loaded when first used, so that nobody pays for a driver that they do not need. */
const KINDS: Partial<Record<DatasetKind, () => Promise<{ default: Kind }>>> = {
  file: () => import("./kinds/file.ts"),
  folder: () => import("./kinds/folder.ts"),
  notes: () => import("./kinds/notes.ts"),
  url: () => import("./kinds/url.ts"),
  command: () => import("./kinds/command.ts"),
}

export async function loadKind(name: DatasetKind): Promise<Kind> {
  const load = KINDS[name]
  if (!load) throw new StopgapError(`This build cannot read ${name} datasets.`)
  return (await load()).default
}
