import type { Environment } from "../host/paths.ts"
import { nestedEnvironment } from "../ledger/nested.ts"
import type { StepContext } from "./step.ts"

/** Each is set or removed, so that a run inside another never takes the outer job's for its own. */
export function jobEnvironment({
  project,
  job,
  runId,
  period,
  cursor,
}: Pick<StepContext, "project" | "job" | "runId" | "period" | "cursor">): Environment {
  return {
    ...project.secrets.environment(),
    ...nestedEnvironment(project),
    STOPGAP_JOB: job.name,
    STOPGAP_RUN_ID: runId,
    STOPGAP_REPORT: "/dev/null",
    STOPGAP_PERIOD: period?.id ?? "",
    STOPGAP_FINAL: period?.isFinal === false ? "0" : "1",
    STOPGAP_CURSOR: cursor.value ?? "",
    STOPGAP_CURSOR_VERSION: cursor.version ?? "",
    STOPGAP_CURSOR_ORDER: job.cursor?.order,
  }
}
