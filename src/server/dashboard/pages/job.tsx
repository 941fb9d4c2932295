import { graphOf } from "../../../core/graph.ts"
import type { Run } from "../../../core/job/run.ts"
import { named } from "../../../core/names.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import type { Plan } from "../../../core/plan/plan.ts"
import { spellDuration } from "../../../core/time.ts"
import { listed } from "../../../core/words.ts"
import type { Sql } from "../../../store/port.ts"
import { recentRuns } from "../../../store/runs.ts"
import { type JobStatus, jobStatus } from "../../../watch/status.ts"
import type { Survey } from "../../../watch/survey.ts"
import { numberParam, withParams } from "../links.ts"
import type { Page, View, Visit } from "../page.ts"
import { Action, apiPath, muteActionOf, remedyFor } from "../parts/actions.tsx"
import { Ago, Empty, type Fact, Facts, Heading, Section } from "../parts/basics.tsx"
import { Calendar, periodCellsOf } from "../parts/calendar.tsx"
import { CursorFacts, cursorHistorySection } from "../parts/cursor-history.tsx"
import { FindingList } from "../parts/findings.tsx"
import type { JSX } from "../parts/frame.ts"
import { jobCharts } from "../parts/job-charts.tsx"
import { JobPills, scheduleText } from "../parts/job-table.tsx"
import { chipsOf } from "../parts/neighbours.tsx"
import { pingNotesSection } from "../parts/ping-notes.tsx"
import { RunTable } from "../parts/run-table.tsx"
import { marksOf, Strip, StripLegend } from "../parts/strip.tsx"
import { findingsOn } from "../standing.ts"

const MOST_SLOTS = 48
const RUNS_CHARTED = 96
const RUNS_A_PAGE = 15

function StartAction({ job: { name, by, run, copy } }: { job: JobPlan }): JSX.Element | null {
  if (!by && !run && !copy) return null
  const [verb, label, done] = by
    ? ["done", "Mark as done", "Recorded. Its outcome is under Runs."]
    : ["run", "Run now", `${name} has been started.`]
  return (
    <Action to={apiPath("jobs", name, verb)} done={done}>
      <button type="submit" class="primary">
        {label}
      </button>
    </Action>
  )
}

function times({ timezone }: JobPlan, status: JobStatus): Fact[] {
  return [
    ["Last started", <Ago at={status.lastStartedAt} zone={timezone} />],
    ["Last answered", <Ago at={status.lastAnsweredAt} zone={timezone} />],
    ["Last ok", <Ago at={status.lastOkAt} zone={timezone} />],
    ["Due", <Ago at={status.nextDueAt} zone={timezone} otherwise="not scheduled" />],
  ]
}

function details(plan: Plan, job: JobPlan, status: JobStatus): Fact[] {
  const node = { kind: "job", name: job.name } as const
  const graph = graphOf(plan)
  return [
    ["Schedule", `${scheduleText(job, status)} (${job.timezone})`],
    ["Stand-in", job.standIn],
    ["Once per", job.oncePer],
    ["Timeout", job.timeout && spellDuration(job.timeout)],
    ["Host", job.host],
    ["Needs", chipsOf(plan, graph.inputs(node))],
    ["Feeds", chipsOf(plan, graph.outputs(node))],
    [
      "Read by",
      chipsOf(
        plan,
        graph.downstream(node).filter(({ kind }) => kind === "reader"),
      ),
    ],
    ["Ping address", !job.run && !job.copy && !job.by && <code>stopgap url {job.name}</code>],
    ["Tells", listed(job.notify) || "nobody"],
  ]
}

/** `runs` holds one more than a page if there are older ones. */
function Runs({ runs, job, url }: { runs: readonly Run[]; job: JobPlan; url: URL }): JSX.Element {
  const last = runs.length > RUNS_A_PAGE ? runs[RUNS_A_PAGE - 1] : undefined
  const isNewest = !url.searchParams.has("before")
  return (
    <Section title="Runs" id="runs">
      {runs.length > 0 ? (
        <RunTable runs={runs} most={RUNS_A_PAGE} zone={job.timezone} />
      ) : (
        <Empty>No run is on record.</Empty>
      )}
      <div class="pager">
        {!isNewest && (
          <a class="button" href={`${withParams(url, { before: undefined })}#runs`}>
            Newest
          </a>
        )}
        {last && (
          <a class="button" href={`${withParams(url, { before: last.place })}#runs`}>
            Older
          </a>
        )}
      </div>
    </Section>
  )
}

async function slotsAndCharts(store: Sql, survey: Survey, job: JobPlan): Promise<JSX.Element> {
  const marks = await marksOf(store, survey, job, MOST_SLOTS)
  const charts = jobCharts(
    job,
    survey.jobs.get(job.name) ?? {},
    await recentRuns(store, job.name, RUNS_CHARTED),
  )
  return (
    <div>
      <Section title="Recent slots" aside={<StripLegend />}>
        <div class="card padded tall">
          <Strip marks={marks} zone={job.timezone} />
        </div>
      </Section>
      {charts.length > 0 && (
        <Section title="Over time">
          <div class="columns">{charts}</div>
        </Section>
      )}
    </div>
  )
}

async function sideOf(store: Sql, survey: Survey, job: JobPlan, status: JobStatus): Promise<JSX.Element> {
  return (
    <div>
      {job.oncePer && (
        <Section title="Periods">
          <Calendar length={job.oncePer} cells={await periodCellsOf(store, survey, job)} />
        </Section>
      )}
      {job.cursor && (
        <Section title="Cursor">
          <CursorFacts rule={job.cursor} cursor={survey.jobs.get(job.name)?.cursor} />
        </Section>
      )}
      <Section title="Set-up">
        <Facts facts={details(survey.plan, job, status)} />
      </Section>
    </div>
  )
}

async function render({ project, survey, name, url }: Visit): Promise<View> {
  const { store } = project
  const job = named("job", survey.plan.jobs, name)
  const status = jobStatus(survey, job)
  const isGated = job.oncePer || job.cursor || survey.jobs.get(name)?.pending
  const actions = (
    <>
      {await muteActionOf(project, name)}
      <StartAction job={job} />
    </>
  )
  const runs = await recentRuns(store, name, RUNS_A_PAGE + 1, numberParam(url, "before"))
  const body = (
    <>
      <Heading
        above="Job"
        title={name}
        badges={<JobPills survey={survey} status={status} />}
        actions={actions}
      >
        {status.activity.sentence} {isGated && status.nextRun}
      </Heading>
      <FindingList plan={survey.plan} findings={findingsOn(survey, "job", name)} remedy={remedyFor} />
      <Facts look="tiles" facts={times(job, status)} />
      <div class="with-side">
        {await slotsAndCharts(store, survey, job)}
        {await sideOf(store, survey, job, status)}
      </div>
      {await cursorHistorySection(store, job)}
      <Runs runs={runs} job={job} url={url} />
      {await pingNotesSection(store, job)}
    </>
  )
  return { title: name, body }
}

export const jobPage: Page = { path: "/jobs/:name", render }
