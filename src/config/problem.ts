import * as z from "zod"
import { suggestion } from "../core/names.ts"

export type KeyPath = readonly PropertyKey[]

export interface ConfigProblem {
  readonly path: KeyPath
  readonly message: string
}

interface SchemaNode {
  readonly properties?: Readonly<Record<string, SchemaNode>>
  readonly additionalProperties?: SchemaNode | boolean
  readonly items?: SchemaNode
  readonly anyOf?: readonly SchemaNode[]
}

/** The keys allowed at `path`, read from the JSON Schema so that there is no second list to keep. */
function keysAt(node: SchemaNode | boolean | undefined, path: KeyPath): string[] {
  if (typeof node !== "object") return []
  if (node.anyOf) return node.anyOf.flatMap((option) => keysAt(option, path))
  const [step, ...rest] = path
  if (step === undefined) return Object.keys(node.properties ?? {})
  return keysAt(node.properties?.[String(step)] ?? node.items ?? node.additionalProperties, rest)
}

const TYPE_WORDS: Readonly<Record<string, string>> = {
  object: "a set of keys",
  record: "a set of keys",
  array: "a list",
}

export function problemsOf(
  schema: z.ZodType,
  issues: readonly z.core.$ZodIssue[],
  base: KeyPath = [],
): ConfigProblem[] {
  return issues.flatMap((issue): ConfigProblem[] => {
    const path = [...base, ...issue.path]
    const say = (message: string): ConfigProblem[] => [
      { path, message: `${path.join(".") || "The config"} ${message}` },
    ]
    switch (issue.code) {
      case "unrecognized_keys": {
        const allowed = keysAt(z.toJSONSchema(schema, { io: "input" }) as SchemaNode, path)
        const place = path.length ? ` in ${path.join(".")}` : ""
        return issue.keys.map((key) => ({
          path: [...path, key],
          message: `Unknown key "${key}"${place}. ${suggestion(key, allowed)}`,
        }))
      }
      case "invalid_union": {
        // The branch that got past the value's type is the one that the writer meant.
        const meant = issue.errors.find((branch) => !branch.some(isWrongType))
        return meant
          ? problemsOf(schema, meant, path)
          : say(issue.input === undefined ? "is missing." : wrongShape(issue))
      }
      case "invalid_key":
        return problemsOf(schema, issue.issues, path)
      case "invalid_value": {
        const words = issue.values.map(String)
        const hint = typeof issue.input === "string" ? ` ${suggestion(issue.input, words)}` : ""
        return say(`must be one of ${words.join(", ")}.${hint}`)
      }
      case "invalid_type":
        return say(
          issue.input === undefined
            ? "is missing."
            : `must be ${TYPE_WORDS[issue.expected] ?? `a ${issue.expected}`}.`,
        )
      default:
        return say(`${issue.message.replace(/\.$/, "")}.`)
    }
  })
}

function isWrongType(issue: z.core.$ZodIssue): boolean {
  if (issue.path.length > 0) return false
  return (
    issue.code === "invalid_type" ||
    (issue.code === "invalid_union" && issue.errors.every((branch) => branch.some(isWrongType)))
  )
}

function wrongShape(issue: z.core.$ZodIssue): string {
  if (issue.input === null) return "has no value. Give it one, or remove the key."
  return issue.message.startsWith("must") ? `${issue.message}.` : "must be one value, or a list of them."
}
