import type { PropsWithChildren } from "hono/jsx"
import type { Finding, SubjectKind } from "../../../core/finding.ts"
import type { Subject } from "../../../core/plan/common.ts"
import type { DatasetPlan } from "../../../core/plan/dataset.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import { counted, figure, listed } from "../../../core/words.ts"
import type { Sql } from "../../../store/port.ts"
import type { Survey } from "../../../watch/survey.ts"
import type { Page, View } from "../page.ts"
import { Empty, Section } from "../parts/basics.tsx"
import { datasetTable } from "../parts/dataset-table.tsx"
import { FindingList, readersAffected } from "../parts/findings.tsx"
import type { JSX } from "../parts/frame.ts"
import { Icon } from "../parts/icons.tsx"
import { jobTable } from "../parts/job-table.tsx"
import { Pager, type Paging, paged } from "../parts/pager.tsx"
import { StripLegend } from "../parts/strip.tsx"
import { findingsOn, gravestFirst, toneOf, troubledFirst } from "../standing.ts"

const FINDINGS_A_PAGE = 20
const SUBJECTS_A_PAGE = 50
/** With fewer jobs and datasets than this, the eye is quicker than a search box. */
const LEAST_TO_SEARCH = 12

function Welcome(): JSX.Element {
  return (
    <div class="welcome">
      <h1>Nothing is watched yet</h1>
      <p>
        Put <code>stopgap run</code> in front of a job that you already have. It appears here with its first
        run.
      </p>
      <pre class="card">stopgap run backup --expected '0 3 * * *' -- ./backup.sh</pre>
      <p>Or let Stopgap read your crontab, and write a config for all of its jobs.</p>
      <pre class="card">stopgap init</pre>
    </div>
  )
}

function summaryOf(survey: Survey): string {
  const { plan, findings } = survey
  const kinds = [
    ["job", Object.keys(plan.jobs)],
    ["dataset", Object.keys(plan.datasets)],
  ] as const
  const troubled = kinds.flatMap(([kind, names]) => {
    const count = names.filter((name) => findingsOn(survey, kind, name).length > 0).length
    return count > 0 ? `${figure(count)} of ${counted(names.length, kind)}` : []
  })
  if (troubled.length === 0) {
    const all = kinds.flatMap(([kind, names]) => (names.length > 0 ? counted(names.length, kind) : []))
    return all.length > 0 ? `No findings in ${listed(all)}.` : ""
  }
  const readers = new Set(
    findings.flatMap((finding) => readersAffected(plan, finding)).map(({ name }) => name),
  )
  return `In ${listed(troubled)}${readers.size > 0 ? `, affecting ${listed([...readers], 3)}` : ""}.`
}

function Verdict({ findings, children }: PropsWithChildren<{ findings: readonly Finding[] }>): JSX.Element {
  const [gravest] = findings
  return (
    <div class={`verdict ${gravest ? toneOf(gravest.code) : "good"}`}>
      <Icon name={gravest ? "alert" : "tick"} />
      <div>
        <h1>
          {gravest ? `${counted(findings.length, "thing needs", "things need")} attention` : "All is well"}
        </h1>
        <p>{children}</p>
      </div>
    </div>
  )
}

function Search({ text }: { text: string }): JSX.Element {
  return (
    <search>
      <form action="/">
        <input
          type="search"
          name="search"
          value={text}
          placeholder="Find a job or dataset"
          aria-label="Find a job or dataset"
        />
      </form>
    </search>
  )
}

/** With a `url` the overview is searched and paged. Without one it is whole, or else of `only` one job or dataset. */
interface Scope {
  readonly url?: URL
  readonly only?: string
}

interface Shown<Item> {
  readonly items: readonly Item[]
  readonly paging?: Paging
}

function listsOf(
  survey: Survey,
  { url, only }: Scope,
  search: string,
): { findings: Shown<Finding>; jobs: Shown<JobPlan>; datasets: Shown<DatasetPlan> } {
  const matches = (name: string): boolean =>
    only ? name === only : name.toLowerCase().includes(search.toLowerCase())
  const pageOf = <Item,>(all: Item[], param: string, size: number): Shown<Item> =>
    url ? paged(all, url, param, size) : { items: all }
  const subjects = <Item extends Subject>(
    kind: SubjectKind,
    all: Readonly<Record<string, Item>>,
  ): Shown<Item> => {
    const found = Object.values(all).filter(({ name }) => matches(name))
    return pageOf(troubledFirst(survey, kind, found), `${kind}s`, SUBJECTS_A_PAGE)
  }
  const findings = gravestFirst(survey.findings).filter(({ subject }) => matches(subject))
  return {
    findings: pageOf(findings, "findings", FINDINGS_A_PAGE),
    jobs: subjects("job", survey.plan.jobs),
    datasets: subjects("dataset", survey.plan.datasets),
  }
}

export async function overview(store: Sql, survey: Survey, scope: Scope): Promise<View> {
  const { plan } = survey
  const { url, only } = scope
  const subjects = Object.keys(plan.jobs).length + Object.keys(plan.datasets).length
  if (subjects + survey.findings.length === 0) return { title: "Overview", body: <Welcome /> }

  const search = url?.searchParams.get("search")?.trim() ?? ""
  const { findings, jobs, datasets } = listsOf(survey, scope, search)
  const body = (
    <>
      <div class="heading">
        <Verdict findings={gravestFirst(survey.findings)}>{only ? `In ${only}.` : summaryOf(survey)}</Verdict>
        {url && (subjects >= LEAST_TO_SEARCH || search) && <Search text={search} />}
      </div>
      {findings.items.length > 0 && (
        <section id="findings" aria-label="Findings">
          <FindingList plan={plan} findings={findings.items} />
          <Pager paging={findings.paging} />
        </section>
      )}
      {jobs.items.length > 0 && (
        <Section title="Jobs" id="jobs" aside={<StripLegend />}>
          {await jobTable(store, survey, jobs.items)}
          <Pager paging={jobs.paging} />
        </Section>
      )}
      {datasets.items.length > 0 && (
        <Section title="Datasets" id="datasets">
          {await datasetTable(store, survey, datasets.items)}
          <Pager paging={datasets.paging} />
        </Section>
      )}
      {search && jobs.items.length + datasets.items.length === 0 && (
        <Empty>No job or dataset has “{search}” in its name.</Empty>
      )}
    </>
  )
  return { title: "Overview", body }
}

export const overviewPage: Page = {
  path: "/",
  tab: "Overview",
  render: ({ project, survey, url }) => overview(project.store, survey, { url }),
}
