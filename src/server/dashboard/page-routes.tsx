import { type Context, Hono } from "hono"
import { explain } from "../../core/errors.ts"
import { UnknownName } from "../../core/names.ts"
import { survey } from "../../watch/survey.ts"
import type { Live } from "../live.ts"
import { REFRESH_HEADER } from "./browser/protocol.ts"
import { NotFound, type Page, type View, type Visit } from "./page.ts"
import { PAGES } from "./pages.ts"
import { Layout, type Tab } from "./parts/layout.tsx"
import { PAGE_HEADERS, TroublePage } from "./plain-pages.tsx"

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

async function serve(page: Page, live: Live, c: Context): Promise<Response> {
  const { req } = c
  const project = live.project()
  // Taken first, so that a change during the survey is not missed.
  const revision = live.revision()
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
    return await c.html(html, status, PAGE_HEADERS)
  } catch (error) {
    if (!req.raw.signal.aborted) live.warn(`Cannot show ${req.path}: ${explain(error)}`)
    return c.html(<TroublePage explanation={project.secrets.redactor()(explain(error))} />, 503, PAGE_HEADERS)
  }
}

export function pageRoutes(live: Live): Hono {
  const routes = new Hono()
  for (const page of [...PAGES, noSuchPage]) routes.get(page.path, (c) => serve(page, live, c))
  return routes
}
