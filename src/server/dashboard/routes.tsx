import { type Context, Hono } from "hono"
import { explain } from "../../core/errors.ts"
import { UnknownName } from "../../core/names.ts"
import type { Project } from "../../project.ts"
import { survey } from "../../watch/survey.ts"
import { ageRoutes } from "./age/routes.ts"
import { ASSET_TYPES, type AssetName, asset } from "./assets.ts"
import { REFRESH_HEADER } from "./browser/protocol.ts"
import { NotFound, type Page, type View, type Visit } from "./page.ts"
import { PAGES } from "./pages.ts"
import { Layout, type Tab } from "./parts/layout.tsx"
import { TroublePage } from "./plain-pages.tsx"

export interface DashboardSource {
  /** Asked for each request, because the config may have been reloaded. */
  project(): Project
  /** Differs after any change to the store. */
  revision(): number | string
}

const PAGE_HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "Cache-Control": "no-store",
  "Referrer-Policy": "same-origin",
}

const noSuchPage: Page = {
  path: "*",
  render({ url }) {
    throw new NotFound(`There is no page at ${url.pathname}.`)
  },
}

function notFoundView({ message, next }: NotFound): View {
  const body = (
    <div class="welcome">
      <h1>{message}</h1>
      {next && <p>{next}</p>}
      <p>
        <a class="button" href="/">
          See all jobs and datasets
        </a>
      </p>
    </div>
  )
  return { title: "Not found", body }
}

async function viewOf(page: Page, visit: Visit): Promise<View & { readonly status: 200 | 404 }> {
  try {
    return { ...(await page.render(visit)), status: 200 }
  } catch (error) {
    if (error instanceof NotFound || error instanceof UnknownName)
      return { ...notFoundView(error), status: 404 }
    throw error
  }
}

function tabsFor(current: Page, visit: Visit): Tab[] {
  return PAGES.flatMap((page) =>
    page.tab && (page === current || (page.hasTab?.(visit) ?? true))
      ? { label: page.tab, path: page.path, isCurrent: page === current }
      : [],
  )
}

async function serve(page: Page, source: DashboardSource, context: Context): Promise<Response> {
  const { req } = context
  const project = source.project()
  // Taken first, so that a change during the survey is not missed.
  const revision = String(source.revision())
  try {
    const visit: Visit = {
      project,
      survey: await survey(project),
      name: req.param("name") ?? "",
      url: new URL(req.url),
      isRefresh: req.header(REFRESH_HEADER) !== undefined,
      signal: req.raw.signal,
    }
    const { title, body, status } = await viewOf(page, visit)
    const html = (
      <Layout title={title} survey={visit.survey} tabs={tabsFor(page, visit)} revision={revision}>
        {body}
      </Layout>
    )
    return await context.html(html, status, PAGE_HEADERS)
  } catch (error) {
    return context.html(
      <TroublePage explanation={project.secrets.redactor()(explain(error))} />,
      503,
      PAGE_HEADERS,
    )
  }
}

/** The pages. Mount them behind the login, and last: they answer any other address with a page that says so. */
export function dashboardRoutes(source: DashboardSource): Hono {
  const routes = new Hono()
  routes.get("/pulse", (context) =>
    context.text(String(source.revision()), 200, { "Cache-Control": "no-store" }),
  )
  for (const page of [...PAGES, noSuchPage]) routes.get(page.path, (context) => serve(page, source, context))
  return routes
}

/** What needs no login: the pages' styles and scripts, and the ages of public datasets. */
export function publicRoutes(source: Pick<DashboardSource, "project">): Hono {
  const routes = new Hono().route(
    "/",
    ageRoutes(() => source.project()),
  )
  const serveAsset = (path: string, name: AssetName, caching: string): void => {
    routes.get(path, (context) =>
      context.body(asset(name), 200, { "Content-Type": ASSET_TYPES[name], "Cache-Control": caching }),
    )
  }
  // Pages ask for these under their build's mark.
  serveAsset("/assets/dashboard.css", "dashboard.css", "max-age=31536000, immutable")
  serveAsset("/assets/dashboard.js", "dashboard.js", "max-age=31536000, immutable")
  // Other people's pages keep this one for long, so that it is still there to say "age unknown" when the server is not.
  serveAsset("/age.js", "age.js", "max-age=86400, stale-while-revalidate=31536000")
  return routes
}
