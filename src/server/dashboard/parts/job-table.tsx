import { isRetired } from "../../../core/handover/retired.ts"
import type { Run } from "../../../core/job/run.ts"
import { type Mark, type MarkKind, markKindOf } from "../../../core/job/strip.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import type { Sql } from "../../../store/port.ts"
import { type JobStatus, jobStatus } from "../../../watch/status.ts"
import type { Survey } from "../../../watch/survey.ts"
import { jobPath } from "../links.ts"
import { findingsOn, type Tone } from "../standing.ts"
import { Ago, Link, Pill, Table } from "./basics.tsx"
import { FindingPills } from "./findings.tsx"
import type { JSX } from "./frame.ts"
import { countsText, marksOf, STRIP_LENGTH, Strip } from "./strip.tsx"

const TONES: Partial<Record<MarkKind, Tone>> = {
  ok: "good",
  nothing: "good",
  held: "warn",
  failed: "bad",
  running: "busy",
}

export function OutcomePill({ run }: { run: Pick<Run, "outcome" | "counts"> }): JSX.Element {
  const kind = markKindOf(run)
  return <Pill tone={TONES[kind] ?? "quiet"}>{kind === "nothing" ? "found nothing" : run.outcome}</Pill>
}

/** Its findings if it has any, or else what it last did. */
export function JobPills({ survey, status }: { survey: Survey; status: JobStatus }): JSX.Element {
  const { name, activity, lastOutcome, lastCounts } = status
  if (isRetired(survey.plan, "job", name)) return <Pill tone="quiet">retired</Pill>
  const findings = findingsOn(survey, "job", name)
  const calm = lastOutcome ? (
    <OutcomePill run={{ outcome: lastOutcome, counts: lastCounts }} />
  ) : (
    <Pill tone="quiet">not run yet</Pill>
  )
  return (
    <span class="pills">
      <FindingPills findings={findings} />
      {activity.kind === "running" ? <Pill tone="busy">running</Pill> : findings.length === 0 && calm}
    </span>
  )
}

export function scheduleText({ by }: JobPlan, { schedule }: JobStatus): string {
  return [...schedule, ...(by ? [`by ${by}`] : [])].join(" · ") || "no schedule"
}

function JobRow({
  survey,
  job,
  marks,
}: {
  survey: Survey
  job: JobPlan
  marks: readonly Mark[]
}): JSX.Element {
  const status = jobStatus(survey, job)
  const { lastStartedAt, lastCounts, nextDueAt, period } = status
  return (
    <tr id={`job-${job.name}`}>
      <th scope="row">
        <Link to={jobPath(job.name)} class="name">
          {job.name}
        </Link>
        <small>{scheduleText(job, status)}</small>
      </th>
      <td class="state">
        <JobPills survey={survey} status={status} />
      </td>
      <td class="wide">
        <Strip marks={marks} zone={job.timezone} />
      </td>
      <td data-label="Started">
        <Ago at={lastStartedAt} zone={job.timezone} />
        <small>
          {countsText(lastCounts) || (period && period.state !== "absent" && `${period.id} ${period.state}`)}
        </small>
      </td>
      <td class="number muted" data-label="Due">
        <Ago at={nextDueAt} zone={job.timezone} otherwise="–" />
      </td>
    </tr>
  )
}

export async function jobTable(store: Sql, survey: Survey, jobs: readonly JobPlan[]): Promise<JSX.Element> {
  const rows: JSX.Element[] = []
  for (const job of jobs)
    rows.push(<JobRow survey={survey} job={job} marks={await marksOf(store, survey, job, STRIP_LENGTH)} />)
  return (
    <Table look="jobs" head={["Job", "State", "Recent slots", "Last started", ">Due"]}>
      {rows}
    </Table>
  )
}
