import { ageBasisOf, ageLine } from "../../../core/age-line.ts"
import { isRetired } from "../../../core/handover/retired.ts"
import type { DatasetPlan } from "../../../core/plan/dataset.ts"
import { figure } from "../../../core/words.ts"
import { rowsHistory } from "../../../measure/states.ts"
import type { Sql } from "../../../store/port.ts"
import { type DatasetStatus, datasetStatus } from "../../../watch/status.ts"
import type { Survey } from "../../../watch/survey.ts"
import { datasetPath } from "../links.ts"
import { findingsOn } from "../standing.ts"
import { Ago, Link, Pill, Table } from "./basics.tsx"
import { Sparkline } from "./chart.tsx"
import { FindingPills } from "./findings.tsx"
import type { JSX } from "./frame.ts"

const VALUES_SHOWN = 32

function CalmPill({ status: { observedAt, mirror } }: { status: DatasetStatus }): JSX.Element {
  if (observedAt === null) return <Pill tone="quiet">not read yet</Pill>
  return mirror?.state === "behind" ? <Pill tone="busy">behind</Pill> : <Pill tone="good">ok</Pill>
}

export function DatasetPills({ survey, status }: { survey: Survey; status: DatasetStatus }): JSX.Element {
  if (isRetired(survey.plan, "dataset", status.name)) return <Pill tone="quiet">retired</Pill>
  const findings = findingsOn(survey, "dataset", status.name)
  return (
    <span class="pills">
      {findings.length > 0 ? <FindingPills findings={findings} /> : <CalmPill status={status} />}
    </span>
  )
}

/** The age sentence, which the browser keeps true. */
export function AgeSentence({ survey, dataset }: { survey: Survey; dataset: DatasetPlan }): JSX.Element {
  const basis = ageBasisOf(dataset, survey.datasets.get(dataset.name))
  const { state, sentence } = ageLine(basis, survey.now)
  return (
    <span class="age" data-state={state} data-basis={basis && JSON.stringify(basis)}>
      {sentence}
    </span>
  )
}

export function kindText({ kind, mirrors, external }: DatasetPlan): string {
  return [kind, mirrors && `mirrors ${mirrors}`, external && "external"].filter(Boolean).join(" · ")
}

function DatasetRow({
  survey,
  dataset,
  sizes,
}: {
  survey: Survey
  dataset: DatasetPlan
  sizes: readonly number[]
}): JSX.Element {
  const status = datasetStatus(survey, dataset)
  const { name, rows, mirror, observedAt } = status
  return (
    <tr id={`dataset-${name}`}>
      <th scope="row">
        <Link to={datasetPath(name)} class="name">
          {name}
        </Link>
        <small>{kindText(dataset)}</small>
      </th>
      <td class="state">
        <DatasetPills survey={survey} status={status} />
      </td>
      <td class="wide">
        <AgeSentence survey={survey} dataset={dataset} />
      </td>
      <td data-label="Rows">
        <span class="size">
          <span>
            {rows === null ? "–" : figure(rows)}
            {mirror && mirror.sourceRows !== rows && (
              <span class="muted"> of {figure(mirror.sourceRows)}</span>
            )}
          </span>
          {new Set(sizes).size > 1 && <Sparkline values={sizes} />}
        </span>
      </td>
      <td class="number muted" data-label="Checked">
        <Ago at={observedAt} zone={dataset.timezone} />
      </td>
    </tr>
  )
}

export async function datasetTable(
  store: Sql,
  survey: Survey,
  datasets: readonly DatasetPlan[],
): Promise<JSX.Element> {
  const rows: JSX.Element[] = []
  for (const dataset of datasets) {
    const sizes = (await rowsHistory.recent(store, VALUES_SHOWN, dataset.name)).map(({ body }) => body.rows)
    rows.push(<DatasetRow survey={survey} dataset={dataset} sizes={sizes.reverse()} />)
  }
  return (
    <Table look="datasets" head={["Dataset", "State", "Age", "Rows", ">Checked"]}>
      {rows}
    </Table>
  )
}
