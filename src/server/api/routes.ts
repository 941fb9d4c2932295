import { Hono } from "hono"
import type { Live } from "../live.ts"
import { Refusal } from "../refusal.ts"
import { ACTIONS } from "./actions.ts"
import { openApiDocument } from "./openapi.ts"
import { inputOf } from "./operation.ts"
import { READING } from "./reading.ts"

export const OPERATIONS = [...READING, ...ACTIONS]

export function apiRoutes(live: Live): Hono {
  const api = new Hono()
  for (const operation of OPERATIONS) {
    api.on(operation.method, operation.path.replace("{name}", ":name"), async (c) => {
      const input = await inputOf(c, operation)
      const name = c.req.param("name") ?? ""
      const reply = await operation.handle({ project: live.project(), live, name, input })
      if (operation.method === "post") live.changed()
      return c.json(reply, operation.status ?? 200)
    })
  }
  api.get("/api/openapi.json", (c) => c.json(openApiDocument(OPERATIONS)))
  api.all("/api/*", (c) => {
    throw new Refusal(
      404,
      `There is no route ${c.req.method} ${c.req.path}.`,
      "/api/openapi.json lists them.",
    )
  })
  return api
}
