import * as z from "zod"
import { VERSION } from "../../package.ts"
import type { Operation } from "./operation.ts"
import { problem } from "./replies.ts"

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" })
  return rest
}

function content(schema: object): object {
  return { "application/json": { schema } }
}

function describe({ id, method, path, summary, input, reply, status }: Operation): object {
  const schema = jsonSchema(input)
  const inPath = path.includes("{name}")
    ? [{ name: "name", in: "path", required: true, schema: { type: "string" } }]
    : []
  const inQuery = Object.entries(schema.properties ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    schema,
  }))
  return {
    operationId: id,
    summary,
    parameters: method === "get" ? [...inPath, ...inQuery] : inPath,
    requestBody:
      method === "post" ? { required: Boolean(schema.required), content: content(schema) } : undefined,
    responses: {
      [status ?? 200]: { description: summary, content: content(jsonSchema(reply)) },
      default: { $ref: "#/components/responses/Problem" },
    },
  }
}

export function openApiDocument(operations: readonly Operation[]): object {
  const paths: Record<string, object> = {}
  for (const each of operations) paths[each.path] = { ...paths[each.path], [each.method]: describe(each) }
  return {
    openapi: "3.1.0",
    info: { title: "Stopgap", version: VERSION },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Problem: { description: "The cause, and the next step", content: content(jsonSchema(problem)) },
      },
    },
  }
}
