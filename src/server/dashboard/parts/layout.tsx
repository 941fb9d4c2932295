import { raw } from "hono/html"
import type { PropsWithChildren } from "hono/jsx"
import { isoTime } from "../../../core/time.ts"
import { sweepDeadline } from "../../../core/watchfulness.ts"
import { BUILD, VERSION } from "../../../package.ts"
import type { Survey } from "../../../watch/survey.ts"
import { asset } from "../assets.ts"
import { Ago, Link } from "./basics.tsx"
import { FrameContext, type JSX, useFrame } from "./frame.ts"
import { Logo } from "./icons.tsx"

export interface Tab {
  readonly label: string
  readonly path: string
  readonly isCurrent: boolean
}

function Assets(): JSX.Element {
  return useFrame().isSnapshot ? (
    <>
      <style>{raw(asset("dashboard.css"))}</style>
      <script type="module">{raw(asset("dashboard.js"))}</script>
    </>
  ) : (
    <>
      <link rel="stylesheet" href={`/assets/dashboard.css?${BUILD}`} />
      <script type="module" src={`/assets/dashboard.js?${BUILD}`} />
    </>
  )
}

/** The page's shell, also for those that have no records to show. */
export function Document({
  title,
  isTroubled,
  children,
}: PropsWithChildren<{ title: string; isTroubled?: boolean }>): JSX.Element {
  const icon = String(<Logo dot={isTroubled ? "#ff6b5e" : undefined} />)
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${title} · Stopgap`}</title>
          <link rel="icon" href={`data:image/svg+xml,${encodeURIComponent(icon)}`} />
          <Assets />
        </head>
        <body>{children}</body>
      </html>
    </>
  )
}

function TopBar({
  survey: { plan, now, sweep },
  tabs,
}: {
  survey: Survey
  tabs: readonly Tab[]
}): JSX.Element {
  const { isSnapshot } = useFrame()
  return (
    <div class="top-bar">
      <Link to="/" class="brand">
        <Logo />
        <strong>Stopgap</strong>
        {plan.project && <span>{plan.project}</span>}
      </Link>
      {tabs.length > 0 && (
        <nav aria-label="Pages">
          {tabs.map(({ label, path, isCurrent }) => (
            <a href={path} aria-current={isCurrent ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
      )}
      <p class="pulse">
        <span>
          {isSnapshot ? "Written" : "Updated"} <Ago at={now} />
        </span>
        <span class="swept">
          {sweep ? (
            <>
              swept <Ago at={sweep.lastAt} />
            </>
          ) : (
            "never swept"
          )}
        </span>
      </p>
    </div>
  )
}

/** The second is hidden until the browser finds that the page has stopped being current. */
function Alarms({ survey: { now, sweep, findings } }: { survey: Survey }): JSX.Element {
  const { isSnapshot } = useFrame()
  const hasStopped = sweep ? now >= sweepDeadline(sweep) : findings.some(({ code }) => code === "unwatched")
  return (
    <div role="status">
      {hasStopped && (
        <p class="alarm">
          <strong>Nothing is keeping watch.</strong>{" "}
          {sweep ? (
            <>
              The last sweep was <Ago at={sweep.lastAt} />
            </>
          ) : (
            "There has been no sweep"
          )}
          , so datasets are not being checked, and nobody is told of a missed run.
        </p>
      )}
      <p class="alarm outdated">
        <strong>This page is out of date.</strong>{" "}
        {isSnapshot ? "It was written" : "The server has stopped answering, and the last update was"}{" "}
        <Ago at={now} />.
      </p>
    </div>
  )
}

interface LayoutProps {
  readonly title: string
  readonly survey: Survey
  readonly tabs?: readonly Tab[]
  /** Of the store, when the survey was taken. A snapshot has none. */
  readonly revision?: string
}

export function Layout({
  title,
  survey,
  tabs = [],
  revision,
  children,
}: PropsWithChildren<LayoutProps>): JSX.Element {
  const { now, plan, findings } = survey
  return (
    <FrameContext.Provider value={{ now, zone: plan.timezone, isSnapshot: revision === undefined }}>
      <Document
        title={findings.length > 0 ? `(${findings.length}) ${title}` : title}
        isTroubled={findings.length > 0}
      >
        <div id="page" data-at={isoTime(now)} data-revision={revision}>
          <header>
            <a class="skip" href="#main">
              Skip to the content
            </a>
            <TopBar survey={survey} tabs={tabs} />
            <Alarms survey={survey} />
          </header>
          <main id="main">{children}</main>
          <footer>
            Stopgap {VERSION} · times in {plan.timezone}
          </footer>
        </div>
        <div id="toast" role="status" />
      </Document>
    </FrameContext.Provider>
  )
}
