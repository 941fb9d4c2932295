// What the server mounts. The pages, and the JSX that they need, are loaded only when someone first looks.
import { Hono } from "hono"
import type { Live } from "../live.ts"
import { ageRoutes } from "./age/routes.ts"
import { ASSET_TYPES, type AssetName, asset } from "./assets.ts"

/** Mount these behind the login, and last: they answer any other address with a page that says so. */
export function dashboardRoutes(live: Live): Hono {
  let pages: Promise<Hono> | undefined
  return new Hono()
    .get("/pulse", (c) => c.text(live.revision()))
    .get("*", async (c) => {
      pages ??= import("./page-routes.tsx").then(({ pageRoutes }) => pageRoutes(live))
      return (await pages).fetch(c.req.raw)
    })
}

/** What needs no login: the pages' styles and scripts, and the ages of public datasets. */
export function publicRoutes(live: Live): Hono {
  const routes = ageRoutes(live)
  const serve = (path: string, name: AssetName, caching: string): void => {
    routes.get(path, (c) =>
      c.body(asset(name), 200, { "content-type": ASSET_TYPES[name], "cache-control": caching }),
    )
  }
  // Pages ask for these under their build's mark.
  serve("/assets/dashboard.css", "dashboard.css", "max-age=31536000, immutable")
  serve("/assets/dashboard.js", "dashboard.js", "max-age=31536000, immutable")
  // Browsers keep this one, so that it is still there to say "age unknown" when the server is not.
  serve("/age.js", "age.js", "max-age=86400, stale-while-revalidate=31536000")
  return routes
}
