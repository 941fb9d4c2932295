import type { DatasetKind } from "../core/plan/dataset.ts"
import type { Kind } from "./port.ts"

/** Each is loaded when first used, so that nobody pays for a driver that they do not need. */
const KINDS: Record<DatasetKind, () => Promise<{ default: Kind }>> = {
  file: () => import("./kinds/file.ts"),
  folder: () => import("./kinds/folder.ts"),
  notes: () => import("./kinds/notes.ts"),
  sqlite: () => import("./kinds/sqlite.ts"),
  postgres: () => import("./kinds/postgres.ts"),
  mysql: () => import("./kinds/mysql.ts"),
  url: () => import("./kinds/url.ts"),
  command: () => import("./kinds/command.ts"),
}

export async function loadKind(name: DatasetKind): Promise<Kind> {
  return (await KINDS[name]()).default
}
