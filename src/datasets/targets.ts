import { StopgapError } from "../core/errors.ts"
import type { DatasetKind, DatasetPlan } from "../core/plan/dataset.ts"
import type { OpenTarget } from "./targets/port.ts"

const TARGETS: Partial<Record<DatasetKind, () => Promise<{ openTarget: OpenTarget }>>> = {
  file: () => import("./targets/file.ts"),
  sqlite: () => import("./targets/sqlite.ts"),
  postgres: () => import("./targets/postgres.ts"),
}

/** The key by which the dataset is something other than a whole table or file of this machine, in Stopgap's own spelling. */
function obstacleIn(plan: DatasetPlan): string | undefined {
  const { via, query, where, header, rowsAt, pattern, encoding = "utf-8", kind, location } = plan
  const obstacles = {
    via,
    query,
    header,
    pattern,
    rows_at: rowsAt,
    where: Object.keys(where).length,
    encoding: !/^utf-?8$/i.test(encoding),
    "a glob": kind === "file" && /[*?]/.test(String(location)),
  }
  return Object.entries(obstacles).find(([, isSet]) => isSet)?.[0]
}

export async function loadTarget(plan: DatasetPlan): Promise<OpenTarget> {
  const load = TARGETS[plan.kind]
  const obstacle = load && obstacleIn(plan)
  if (load && !obstacle) return (await load()).openTarget
  throw new StopgapError(
    `Cannot copy into ${plan.name}, ${obstacle ? `which has ${obstacle}` : `whose kind is ${plan.kind}`}.`,
    "A copy writes a whole SQLite or PostgreSQL table, or one Parquet, CSV or JSON file.",
  )
}
