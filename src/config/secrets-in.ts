import type { Plan } from "../core/plan/plan.ts"
import { credentialsIn, SECRET_NAME, VARIABLE } from "../core/redaction.ts"
import type { Config } from "./schema/config.ts"

/** The shell expands these, so a variable in them is not taken for a secret. */
const COMMAND_KEYS = new Set(["run", "sync", "syncedIf", "versionFrom", "command", "via"])
/** Whoever has one of these can post to it, so the whole value is the secret. */
const CAPABILITY_KEYS = new Set([
  "heartbeat",
  "pingId",
  "pingKey",
  "webhook",
  "ntfy",
  "slack",
  "discord",
  "telegram",
  "pagerduty",
  "apprise",
])
const SHORTEST_LITERAL = 4

/** The variables that a config names, and the credentials written straight into it. */
export function secretsIn(config: Config): Plan["secrets"] {
  const names = new Set<string>()
  const literals = new Set<string>()

  const visit = (value: unknown, key: string): void => {
    if (Array.isArray(value)) {
      for (const item of value) visit(item, key)
    } else if (typeof value === "object" && value !== null) {
      const isCommand = "kind" in value && value.kind === "command"
      for (const [inner, item] of Object.entries(value))
        visit(item, isCommand && inner === "location" ? "command" : inner)
    } else if (typeof value === "string") {
      for (const credential of credentialsIn(value)) literals.add(credential)
      if (COMMAND_KEYS.has(key)) return
      const variables = [...value.matchAll(VARIABLE)]
      for (const [, name = ""] of variables) names.add(name)
      if (variables.length === 0 && (CAPABILITY_KEYS.has(key) || SECRET_NAME.test(key))) {
        literals.add(value.replace(/^(Bearer|Basic|Token) +/i, ""))
      }
    }
  }
  visit(config, "")
  return { names: [...names], literals: [...literals].filter((text) => text.length >= SHORTEST_LITERAL) }
}
