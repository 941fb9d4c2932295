import { messageOf, StopgapError } from "../core/errors.ts"
import type { Template } from "../core/plan/common.ts"
import type { Plan } from "../core/plan/plan.ts"
import { credentialsIn, type Redact, redactor, SECRET_NAME, VARIABLE } from "../core/redaction.ts"
import { parseEnvFile } from "./env-file.ts"
import { readIfPresent } from "./files.ts"
import { type Environment, resolvePath } from "./paths.ts"

/** Each call reads `env_file` afresh, so a secret that was added or rotated is seen without a restart. */
export interface Secrets {
  /** The environment for a child process: `env_file`, overridden by the real one. */
  environment(): Environment
  /** Fills in each `${NAME}`; throws if one is not set. */
  expand(template: Template): string
  /** Apply the result to everything that is stored, served or sent. */
  redactor(): Redact
}

/** Shorter values are ports, flags and words, and hiding those would garble ordinary output. */
const SHORTEST_NAMED_SECRET = 6
const SHORTEST_UNNAMED_SECRET = 12

/** A digit anywhere, or nothing but the characters of a token. Prose and plain addresses are neither. */
const GENERATED = /\d|^[\w+/=-]+$/

/** Even cron sets a PATH, so the file's would never count if it were overridden like the rest. */
function merged(fromFile: Environment, inherited: Environment): Environment {
  const PATH = [fromFile.PATH, inherited.PATH].filter(Boolean).join(":") || undefined
  return { ...fromFile, ...inherited, PATH }
}

export function secretsOf(plan: Pick<Plan, "dir" | "envFile" | "secrets">, inherited: Environment): Secrets {
  const fromFile = (): Environment => {
    if (!plan.envFile) return {}
    const path = resolvePath(plan.dir, plan.envFile)
    try {
      return parseEnvFile(readIfPresent(path) ?? "")
    } catch (error) {
      throw new StopgapError(`Cannot read env_file ${path}: ${messageOf(error)}.`, "Check its permissions.")
    }
  }
  /** What cannot be read was handed to nobody, so there is nothing of it to hide. */
  const readableFile = (): Environment => {
    try {
      return fromFile()
    } catch {
      return {}
    }
  }
  const environment = (): Environment => (plan.envFile ? merged(fromFile(), inherited) : inherited)

  const secretValues = (variables: Environment, isFromFile: boolean): string[] =>
    Object.entries(variables).flatMap(([name, value = ""]) => {
      // An absolute path is a place, not a secret: `${HOME}` may stand in a config too.
      if (value.startsWith("/") && !SECRET_NAME.test(name)) return []
      const isNamed = plan.secrets.names.includes(name) || SECRET_NAME.test(name)
      if (isNamed)
        return [value, ...credentialsIn(value)].filter((text) => text.length >= SHORTEST_NAMED_SECRET)
      const looksGenerated = isFromFile && value.length >= SHORTEST_UNNAMED_SECRET && GENERATED.test(value)
      return looksGenerated ? [value, ...credentialsIn(value)] : []
    })

  return {
    environment,
    expand(template) {
      if (!template.includes("${")) return template
      const variables = environment()
      return template.replace(VARIABLE, (_, name: string) => {
        const value = variables[name]
        if (value) return value
        throw new StopgapError(
          `\${${name}} is not set.`,
          `Export it, or add it to ${plan.envFile ?? "an env_file"}.`,
        )
      })
    },
    redactor() {
      // Finding the secrets means reading the whole environment, which a silent run can do without.
      let redact: Redact | undefined
      return (text) => {
        redact ??= redactor([
          ...plan.secrets.literals,
          ...secretValues(readableFile(), true),
          ...secretValues(inherited, false),
        ])
        return redact(text)
      }
    },
  }
}
