import { posix } from "node:path"
import { raw } from "hono/html"
import type { Cell } from "../../../core/column.ts"
import { named } from "../../../core/names.ts"
import { figure, shortened } from "../../../core/words.ts"
import { datasetPath } from "../links.ts"
import type { Page, View, Visit } from "../page.ts"
import { Empty, type Fact, Facts, Heading, Link, Notice } from "../parts/basics.tsx"
import { DatasetAge } from "../parts/dataset-age.tsx"
import type { JSX } from "../parts/frame.ts"
import { renderMarkdown } from "../rows/markdown.ts"
import { filledSlot, isDocument } from "../rows/parts.tsx"
import { rowPath, rowQueryOf, rowsPath } from "../rows/query.ts"
import { readRows } from "../rows/read.ts"

const LONGEST_FILTER = 200
const LONGEST_VALUE = 2 ** 20

type Row = Readonly<Record<string, Cell>>

/** A relative path names one note. A wiki link names it only loosely, so it becomes a search. */
function noteLink(dataset: string, { path }: Row, target: string): string {
  if (!path || !/\.md$/i.test(target)) return rowsPath(dataset, { search: posix.basename(target) })
  return rowPath(dataset, { where: [`path=${posix.join(posix.dirname(path), target)}`] })
}

/** Each short value leads to the rows that share it. */
function fieldOf(dataset: string, [column, value]: [string, Cell]): Fact {
  if (!value) return [column, <span class="muted">{value === null ? "null" : "empty"}</span>]
  const same =
    value.length <= LONGEST_FILTER ? rowsPath(dataset, { where: [`${column}=${value}`] }) : undefined
  return [
    column,
    <Link to={same} class="value">
      {shortened(value, LONGEST_VALUE)}
    </Link>,
  ]
}

async function opened(dataset: string, row: Row): Promise<JSX.Element> {
  const cells = Object.entries(row)
  const document = cells.find(([column, value]) => value && isDocument(column))
  const fields = (
    <Facts facts={cells.filter((cell) => cell !== document).map((cell) => fieldOf(dataset, cell))} />
  )
  if (!document?.[1]) return fields
  const html = await renderMarkdown(shortened(document[1], LONGEST_VALUE), (target) =>
    noteLink(dataset, row, target),
  )
  return (
    <div class="with-side">
      <article class="card note">
        {row.title && !html.startsWith("<h1") && <h2 class="note-title">{row.title}</h2>}
        {raw(html)}
      </article>
      {fields}
    </div>
  )
}

async function render(visit: Visit): Promise<View> {
  const { project, survey, name, url, signal } = visit
  const dataset = named("dataset", survey.plan.datasets, name)
  const query = rowQueryOf(url, 1)
  const slot = await filledSlot(visit, async () => {
    const {
      rows: [row],
      total,
    } = await readRows(project, name, query, signal)
    if (!row)
      return (
        <Empty>
          That row is not there. <a href={rowsPath(name)}>See those that are.</a>
        </Empty>
      )
    return (
      <>
        {total > 1 && (
          <Notice tone="quiet">
            Row {figure(query.offset + 1)} of <a href={rowsPath(name, query)}>{figure(total)}</a>.
          </Notice>
        )}
        {await opened(name, row)}
      </>
    )
  })
  const body = (
    <>
      <Heading
        above="A row of"
        title={<Link to={datasetPath(name)}>{name}</Link>}
        actions={
          <a class="button" href={rowsPath(name)}>
            All rows
          </a>
        }
      >
        <DatasetAge survey={survey} dataset={dataset} />
      </Heading>
      {slot}
    </>
  )
  return { title: [...query.where, name].join(" · "), body }
}

export const rowPage: Page = { path: "/datasets/:name/row", render }
