import type { Context } from "hono"
import type * as z from "zod"
import type { Project } from "../../project.ts"
import type { Live } from "../live.ts"
import { Refusal } from "../refusal.ts"

export interface Call<Input> {
  readonly project: Project
  readonly live: Live
  /** The `{name}` in the path, if it has one. */
  readonly name: string
  readonly input: Input
}

/** One route of the API. The router and the OpenAPI document are both made from these. */
export interface Operation<Input extends z.ZodObject = z.ZodObject> {
  readonly id: string
  readonly method: "get" | "post"
  readonly path: string
  readonly summary: string
  /** The query of a GET, or the JSON body of a POST. */
  readonly input: Input
  readonly reply: z.ZodType
  /** Default: 200. */
  readonly status?: 202
  handle(call: Call<z.output<Input>>): Promise<object>
}

export function operation<Input extends z.ZodObject>(definition: Operation<Input>): Operation {
  return definition
}

async function jsonBody(c: Context): Promise<unknown> {
  const text = await c.req.text()
  try {
    return JSON.parse(text.trim() || "{}")
  } catch {
    throw new Refusal(400, "The body is not JSON.", "Send a JSON object, or nothing.")
  }
}

export async function inputOf(c: Context, { method, input }: Operation): Promise<Record<string, unknown>> {
  const parsed = input.safeParse(method === "get" ? c.req.query() : await jsonBody(c))
  if (parsed.success) return parsed.data
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "))
  throw new Refusal(400, `${problems.join("; ")}.`, "/api/openapi.json lists what each route takes.")
}
