import { spellCounts, totalOf } from "../../../core/comparison.ts"
import { named } from "../../../core/names.ts"
import { counted, figure, shortened } from "../../../core/words.ts"
import type { DiffReport, Sample } from "../../../measure/diff.ts"
import { datasetPath } from "../links.ts"
import { NotFound, type Page, type View, type Visit } from "../page.ts"
import { Ago, Empty, Heading, Link, Notice, Pill, Prose, Table } from "../parts/basics.tsx"
import type { JSX } from "../parts/frame.ts"
import { filledSlot } from "../rows/parts.tsx"
import { rowPath } from "../rows/query.ts"
import { readDifferences } from "../rows/read.ts"

const MOST_OF_A_KIND = 200
const WIDEST_VALUE = 120

function Value({ cell }: { cell: string | null }): JSX.Element {
  return cell === null ? (
    <span class="muted">null</span>
  ) : (
    <code>{shortened(cell, WIDEST_VALUE) || '""'}</code>
  )
}

function Difference({ report: { a, b, key }, sample }: { report: DiffReport; sample: Sample }): JSX.Element {
  const { kind, keyParts, inA, inB, changes } = sample
  const where = key.map((column, index) => `${column}=${keyParts[index]}`)
  const opened =
    key.length > 0 && kind !== "keyless" ? rowPath(inA > 0 ? a.name : b.name, { where }) : undefined
  return (
    <tr>
      <th scope="row">
        <Link to={opened} class="name">
          {shortened(sample.key, WIDEST_VALUE) || "(no key)"}
        </Link>
      </th>
      <td class="state">
        <Pill tone={kind === "extra" || kind === "changed" ? "warn" : "bad"}>{kind}</Pill>
      </td>
      <td class="wide">
        {changes.map((change) => (
          <p>
            {change.column} is <Value cell={change.a} /> in {a.name}, and <Value cell={change.b} /> in{" "}
            {b.name}
          </p>
        ))}
        {changes.length === 0 && (
          <span class="muted">
            {counted(inA, "row")} in {a.name}, {inB > 0 ? figure(inB) : "none"} in {b.name}
          </span>
        )}
      </td>
    </tr>
  )
}

function Differences({ report, at }: { report: DiffReport; at: number }): JSX.Element {
  const { a, b, samples, warnings } = report
  const isCut = samples.length >= MOST_OF_A_KIND && totalOf(report) > samples.length
  return (
    <>
      <p class="muted">
        Compared <Ago at={at} />: {spellCounts(report) || "nothing differs"}.
      </p>
      {warnings.map((warning) => (
        <Notice tone="warn">{warning}</Notice>
      ))}
      {samples.length > 0 ? (
        <Table look="plain" head={["Key", "Difference", "Details"]}>
          {samples.map((sample) => (
            <Difference report={report} sample={sample} />
          ))}
        </Table>
      ) : (
        <Empty>
          {a.name} has {counted(a.rows, "row")}, and {b.name} has {figure(b.rows)}.
        </Empty>
      )}
      {isCut && (
        <p class="next">
          <Prose text={`Write them all to a file with \`stopgap diff ${a.name} ${b.name} --out FILE\`.`} />
        </p>
      )}
    </>
  )
}

async function render(visit: Visit): Promise<View> {
  const { project, survey, name, signal } = visit
  const { mirrors: source } = named("dataset", survey.plan.datasets, name)
  if (!source) throw new NotFound(`${name} mirrors no other dataset.`, "Name its source under mirrors.")
  const slot = await filledSlot(visit, async () => (
    <Differences
      report={await readDifferences(project, [source, name], MOST_OF_A_KIND, signal)}
      at={survey.now}
    />
  ))
  const title = (
    <>
      <Link to={datasetPath(name)}>{name}</Link> against <Link to={datasetPath(source)}>{source}</Link>
    </>
  )
  return {
    title: `${name} against ${source}`,
    body: (
      <>
        <Heading above="Differences" title={title} />
        {slot}
      </>
    ),
  }
}

export const differencesPage: Page = { path: "/datasets/:name/differences", render }
