import { stripVTControlCharacters } from "node:util"
import { spellMoment } from "../../../core/calendar.ts"
import { outputText, type Run } from "../../../core/job/run.ts"
import { own } from "../../../core/names.ts"
import { asSentence, figure } from "../../../core/words.ts"
import { findRun } from "../../../store/runs.ts"
import { jobPath, runPath } from "../links.ts"
import { NotFound, type Page, type View, type Visit } from "../page.ts"
import { Ago, Empty, type Fact, Facts, Heading, Link, Section } from "../parts/basics.tsx"
import { OutcomePill } from "../parts/job-table.tsx"
import { tookText } from "../parts/run-table.tsx"

function details(run: Run): Fact[] {
  const { id, trigger, user, host, attempts = 1, resumed, period, cursor, notes = [] } = run
  return [
    ["Started by", [trigger, user && `as ${user}`, host && `on ${host}`].filter(Boolean).join(" ")],
    ["Attempts", attempts > 1 && attempts],
    ["Synced the work of", resumed && <Link to={runPath(resumed)}>an earlier run</Link>],
    ["Period", period && `${period.id}, left ${period.state}`],
    ["Cursor", cursor?.value && <code>{cursor.value}</code>],
    ["Version", cursor?.version && <code>{cursor.version}</code>],
    ...notes.map((note): Fact => ["Note", note]),
    ["Id", <code>{id}</code>],
  ]
}

async function render({ project, survey: { plan }, name: id }: Visit): Promise<View> {
  const record = await findRun(project.store, id)
  if (!record)
    throw new NotFound(
      `There is no run "${id}".`,
      "Old runs are pruned. A job's page lists those that are kept.",
    )
  const { run, output } = record
  const zone = own(plan.jobs, run.job)?.timezone ?? plan.timezone
  const started = spellMoment(run.startedAt, zone)
  const body = (
    <>
      <Heading
        above={
          <>
            Run of <Link to={jobPath(run.job)}>{run.job}</Link>
          </>
        }
        title={started}
        badges={<OutcomePill run={run} />}
      >
        {run.reason && asSentence(run.reason)}
      </Heading>
      <Facts
        look="tiles"
        facts={[
          ["Started", <Ago at={run.startedAt} zone={zone} />],
          ["Took", tookText(run)],
          ["Exit", run.signal ?? run.exitCode?.toString()],
          ...Object.entries(run.counts).map(([name, value]): Fact => [name, figure(value)]),
        ]}
      />
      <Section title="Output">
        {output ? (
          <pre class="card output">{stripVTControlCharacters(outputText(output))}</pre>
        ) : (
          <Empty>
            {run.outcome === "running" ? "Its output is recorded when it ends." : "No output is on record."}
          </Empty>
        )}
      </Section>
      <Section title="Record">
        <Facts facts={details(run)} />
      </Section>
    </>
  )
  return { title: `${run.job}, ${started}`, body }
}

export const runPage: Page = { path: "/runs/:name", render }
