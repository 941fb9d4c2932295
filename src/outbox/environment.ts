import type { Environment } from "../host/paths.ts"
import { nestedEnvironment } from "../ledger/nested.ts"
import type { Setting } from "../project.ts"

const OF_A_RUN = /^STOPGAP_(JOB|REPORT|RUN_ID|PERIOD|FINAL|CURSOR\w*|COMMAND_ID)$/

/** Delivery may be set off from inside any job, but is no part of it: it neither reports on the run nor ends with it. */
export function outsideRunEnvironment(setting: Setting): Environment {
  const variables = Object.entries(setting.secrets.environment()).filter(([name]) => !OF_A_RUN.test(name))
  return { ...Object.fromEntries(variables), ...nestedEnvironment(setting) }
}
