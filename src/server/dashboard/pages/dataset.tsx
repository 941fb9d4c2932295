import { acceptedRange } from "../../../core/accepted-range.ts"
import { graphOf } from "../../../core/graph.ts"
import { named } from "../../../core/names.ts"
import type { DatasetPlan } from "../../../core/plan/dataset.ts"
import { spellDuration } from "../../../core/time.ts"
import { judgeVolume, NO_BASELINE } from "../../../core/volume.ts"
import { listed } from "../../../core/words.ts"
import { rowsHistory } from "../../../measure/states.ts"
import type { Sql } from "../../../store/port.ts"
import { datasetStatus } from "../../../watch/status.ts"
import type { Survey } from "../../../watch/survey.ts"
import { runPath } from "../links.ts"
import type { Page, View, Visit } from "../page.ts"
import { muteActionOf, remedyFor } from "../parts/actions.tsx"
import { Ago, type Fact, Facts, Heading, Notice, Section } from "../parts/basics.tsx"
import { Chart } from "../parts/chart.tsx"
import { DatasetAge } from "../parts/dataset-age.tsx"
import { DatasetPills, kindText } from "../parts/dataset-table.tsx"
import { FindingList } from "../parts/findings.tsx"
import type { JSX } from "../parts/frame.ts"
import { MirrorCard } from "../parts/mirror.tsx"
import { chipsOf } from "../parts/neighbours.tsx"
import { RowsSlot } from "../rows/parts.tsx"
import { rowsPath } from "../rows/query.ts"
import { findingsOn } from "../standing.ts"

const VALUES_CHARTED = 96

async function sizeChart(
  store: Sql,
  { datasets }: Survey,
  { name, rows: rule, timezone }: DatasetPlan,
): Promise<JSX.Element | undefined> {
  const entries = await rowsHistory.recent(store, VALUES_CHARTED, name)
  const { baseline = NO_BASELINE, rows = null, observedAt = 0 } = datasets.get(name) ?? {}
  // A size is recorded only when it may have changed, so the line is carried on to the latest look.
  const [newest] = entries
  if (newest && rows !== null && observedAt > newest.at)
    entries.unshift({ ...newest, at: observedAt, body: { rows, flagged: baseline.flagged?.code } })
  if (entries.length < 2) return undefined
  const points = entries.reverse().map(({ at, body: { rows, flagged, runId } }) => ({
    at,
    value: rows,
    isFlagged: flagged !== undefined,
    href: runId && runPath(runId),
  }))
  const range = acceptedRange(rule, baseline, (value) => judgeVolume(rule, baseline, value))
  return <Chart title="Rows" points={points} zone={timezone} range={range} />
}

function details({ plan, datasets }: Survey, dataset: DatasetPlan): Fact[] {
  const { name, key, date, maxAge, changesWithin, timezone, external } = dataset
  const node = { kind: "dataset", name } as const
  const graph = graphOf(plan)
  const outputs = graph.outputs(node)
  const state = datasets.get(name)
  return [
    [
      "Produced by",
      chipsOf(
        plan,
        graph.inputs(node).filter(({ kind }) => kind === "job"),
      ) ?? (external ? "something outside" : "no job"),
    ],
    [
      "Read by",
      chipsOf(plan, [
        ...outputs.filter(({ kind }) => kind === "job"),
        ...graph.downstream(node).filter(({ kind }) => kind === "reader"),
      ]) ?? "nobody",
    ],
    [
      "Mirrored by",
      chipsOf(
        plan,
        outputs.filter(({ kind }) => kind === "dataset"),
      ),
    ],
    ["Key", listed(key)],
    ["Dated by", date],
    ["Oldest allowed", maxAge && spellDuration(maxAge)],
    ["Changes within", changesWithin && spellDuration(changesWithin)],
    ["Last changed", state?.changedAt && <Ago at={state.changedAt} zone={timezone} />],
    ["Last checked", <Ago at={state?.observedAt} zone={timezone} />],
    [
      "On your screens",
      dataset.public && (
        <a href={`/age/${encodeURIComponent(name)}.svg`}>
          <img src={`/age/${encodeURIComponent(name)}.svg`} alt="Its age as a badge" />
        </a>
      ),
    ],
  ]
}

async function render({ project, survey, name }: Visit): Promise<View> {
  const dataset = named("dataset", survey.plan.datasets, name)
  const state = survey.datasets.get(name)
  const status = datasetStatus(survey, dataset)
  const chart = await sizeChart(project.store, survey, dataset)
  const body = (
    <>
      <Heading
        above={`Dataset · ${kindText(dataset)}`}
        title={name}
        badges={<DatasetPills survey={survey} status={status} />}
        actions={await muteActionOf(project, name)}
      >
        <DatasetAge survey={survey} dataset={dataset} />
      </Heading>
      <FindingList plan={survey.plan} findings={findingsOn(survey, "dataset", name)} remedy={remedyFor} />
      {state?.look?.warnings?.map((warning) => (
        <Notice tone="warn">{warning}</Notice>
      ))}
      <div class="columns">
        {status.mirror && state?.mirror && (
          <Section title="Against its source">
            <MirrorCard status={status} mirror={state.mirror} />
          </Section>
        )}
        {chart && <Section title="Over time">{chart}</Section>}
        <Section title="Set-up">
          <Facts facts={details(survey, dataset)} />
        </Section>
      </div>
      <Section title="Rows">
        <RowsSlot from={rowsPath(name)} state={state} />
      </Section>
    </>
  )
  return { title: name, body }
}

export const datasetPage: Page = { path: "/datasets/:name", render }
