import { Hono } from "hono"
import { bodyLimit } from "hono/body-limit"
import type { ContentfulStatusCode } from "hono/utils/http-status"
import { explain, messageOf, StopgapError } from "../core/errors.ts"
import { UnknownName } from "../core/names.ts"
import { figure } from "../core/words.ts"
import { checkHost, type Gate, loginRoutes, type NodeApp, requireToken } from "./access.ts"
import { apiRoutes } from "./api/routes.ts"
import { dashboardRoutes, publicRoutes } from "./dashboard/routes.ts"
import { LARGEST_REQUEST_BYTES } from "./limits.ts"
import type { Live } from "./live.ts"
import { isVerdict, Refusal } from "./refusal.ts"

const HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
}

function statusOf(error: Error): ContentfulStatusCode {
  if (error instanceof Refusal) return error.status
  if (error instanceof UnknownName) return 404
  if (isVerdict(error)) return 409
  return error instanceof StopgapError ? 503 : 500
}

function refuseLargeBody(): never {
  throw new Refusal(413, `The body is over the limit of ${figure(LARGEST_REQUEST_BYTES)} bytes.`)
}

/** Everything but pings. What is mounted after `requireToken` needs the token. */
export function createApp(live: Live, gate: Gate, pingAnswers: ReadonlyMap<number, number>): Hono<NodeApp> {
  const app = new Hono<NodeApp>()
  app.use(async (c, next) => {
    await next()
    for (const [name, value] of Object.entries(HEADERS)) if (!c.res.headers.has(name)) c.header(name, value)
  })
  app.use(checkHost(gate), bodyLimit({ maxSize: LARGEST_REQUEST_BYTES, onError: refuseLargeBody }))
  app.route("/", loginRoutes(gate))
  app.route("/", publicRoutes(live))
  app.use(requireToken(gate))
  app.route("/", apiRoutes(live))
  app.get("/metrics", async (c) => {
    const { metricsOf } = await import("./metrics.ts")
    const { type, text } = await metricsOf(live.project(), pingAnswers)
    return c.body(text, 200, { "content-type": type })
  })
  app.route("/", dashboardRoutes(live))

  app.onError(async (error, c) => {
    const status = statusOf(error)
    if ((status === 401 || status === 429) && c.req.header("accept")?.includes("text/html")) {
      const { loginPage, PAGE_HEADERS } = await import("./dashboard/plain-pages.tsx")
      return c.html(loginPage(c.req.path === "/login" ? messageOf(error) : undefined), status, PAGE_HEADERS)
    }
    if (status >= 500) live.warn(`Cannot answer ${c.req.method} ${c.req.path}: ${explain(error)}`)
    const redact = live.project().secrets.redactor()
    const next = error instanceof StopgapError && error.next ? redact(error.next) : null
    return c.json({ error: redact(messageOf(error)), next }, status)
  })
  return app
}
