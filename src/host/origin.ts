import type { Origin, Trigger } from "../core/job/run.ts"
import { hostName, hostZone, userName } from "./machine.ts"
import { processes } from "./processes.ts"

/** Enough for cron → sh → flock → a script → us. */
const ANCESTORS_SEARCHED = 5

/** Only a terminal is evidence of a person: services leave their variables in login sessions too. */
export function detectTrigger(): Trigger {
  const { GITHUB_ACTIONS, GITLAB_CI, INVOCATION_ID, XPC_SERVICE_NAME = "0" } = process.env
  let ancestor = processes.one(process.pid)
  if (ancestor && ancestor.terminal !== "none") return "hand"
  for (let depth = 0; ancestor && ancestor.parent > 0 && depth < ANCESTORS_SEARCHED; depth++) {
    ancestor = processes.one(ancestor.parent)
    if (/^((ana|f)?crond?|supercronic)$/i.test(ancestor?.name ?? "")) return "cron"
  }
  if (GITHUB_ACTIONS || GITLAB_CI) return "ci"
  if (INVOCATION_ID) return "systemd"
  return XPC_SERVICE_NAME === "0" ? "script" : "launchd"
}

export function originHere(trigger: Trigger): Origin {
  return { trigger, user: userName(), host: hostName(), zone: hostZone() }
}
