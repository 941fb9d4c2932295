import { graphOf } from "../../../core/graph.ts"
import type { Run } from "../../../core/job/run.ts"
import { named } from "../../../core/names.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import type { Plan } from "../../../core/plan/plan.ts"
import { spellDuration } from "../../../core/time.ts"
import { listed } from "../../../core/words.ts"
import { recentRuns } from "../../../store/runs.ts"
import { listMutes } from "../../../watch/mutes.ts"
import { type JobStatus, jobStatus } from "../../../watch/status.ts"
import { numberParam, withParams } from "../links.ts"
import type { Page, View, Visit } from "../page.ts"
import { Action, apiPath, MuteAction, remedyFor } from "../parts/actions.tsx"
import { Ago, Empty, type Fact, Facts, Heading, Section } from "../parts/basics.tsx"
import { Calendar, periodCellsOf } from "../parts/calendar.tsx"
import { cursorSection } from "../parts/cursor-history.tsx"
import { FindingList } from "../parts/findings.tsx"
import type { JSX } from "../parts/frame.ts"
import { jobCharts } from "../parts/job-charts.tsx"
import { JobPills, scheduleText } from "../parts/job-table.tsx"
import { chipsOf } from "../parts/neighbours.tsx"
import { pingNotesSection } from "../parts/ping-notes.tsx"
import { RunTable } from "../parts/run-table.tsx"
import { marksOf, Strip, StripLegend } from "../parts/strip.tsx"
import { findingsOn } from "../standing.ts"

const SLOTS_SHOWN = 48
const RUNS_CHARTED = 96
const RUNS_A_PAGE = 15

function StartAction({ job: { name, by, run, copy } }: { job: JobPlan }): JSX.Element | null {
  if (!by && !run && !copy) return null
  const [verb, label, done] = by
    ? ["done", "Mark as done", `${name} is recorded as done.`]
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
        <RunTable runs={runs.slice(0, RUNS_A_PAGE)} zone={job.timezone} />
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

async function render({ project, survey, name, url }: Visit): Promise<View> {
  const { store } = project
  const { plan } = survey
  const job = named("job", plan.jobs, name)
  const state = survey.jobs.get(name) ?? {}
  const status = jobStatus(survey, job)
  const charts = jobCharts(job, state, await recentRuns(store, name, RUNS_CHARTED))
  const mute = (await listMutes(project)).find(({ subject }) => subject === name)
  const body = (
    <>
      <Heading
        above="Job"
        title={name}
        badges={<JobPills survey={survey} status={status} />}
        actions={
          <>
            <MuteAction name={name} until={mute?.until} />
            <StartAction job={job} />
          </>
        }
      >
        {status.activity.sentence} {(job.oncePer || job.cursor || state.pending) && status.nextRun}
      </Heading>
      <FindingList plan={plan} findings={findingsOn(survey, "job", name)} remedy={remedyFor} />
      <Facts look="tiles" facts={times(job, status)} />
      <div class="with-side">
        <div>
          <Section title="Recent slots" aside={<StripLegend />}>
            <div class="card padded tall">
              <Strip
                marks={await marksOf(store, survey, job, SLOTS_SHOWN)}
                zone={job.timezone}
                length={SLOTS_SHOWN}
              />
            </div>
          </Section>
          {charts.length > 0 && (
            <Section title="Over time">
              <div class="columns">{charts}</div>
            </Section>
          )}
          {await cursorSection(store, job, state.cursor)}
          <Runs
            runs={await recentRuns(store, name, RUNS_A_PAGE + 1, numberParam(url, "before"))}
            job={job}
            url={url}
          />
          {await pingNotesSection(store, job)}
        </div>
        <div>
          {job.oncePer && (
            <Section title="Periods">
              <Calendar length={job.oncePer} cells={await periodCellsOf(store, survey, job)} />
            </Section>
          )}
          <Section title="Set-up">
            <Facts facts={details(plan, job, status)} />
          </Section>
        </div>
      </div>
    </>
  )
  return { title: name, body }
}

export const jobPage: Page = { path: "/jobs/:name", render }
