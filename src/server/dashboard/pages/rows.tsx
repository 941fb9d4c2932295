import { type Cell, isSameName } from "../../../core/column.ts"
import { named } from "../../../core/names.ts"
import type { DatasetPlan } from "../../../core/plan/dataset.ts"
import { counted, shortened } from "../../../core/words.ts"
import type { RowsReport } from "../../../measure/rows.ts"
import { datasetPath, numberParam } from "../links.ts"
import type { Page, View, Visit } from "../page.ts"
import { Ago, Empty, Heading, Link, Notice } from "../parts/basics.tsx"
import { DatasetAge } from "../parts/dataset-age.tsx"
import type { JSX } from "../parts/frame.ts"
import { Pager } from "../parts/pager.tsx"
import { filledSlot, isDocument, keyOf } from "../rows/parts.tsx"
import { type RowQuery, rowPath, rowQueryOf, rowsPath } from "../rows/query.ts"
import { readRows } from "../rows/read.ts"

const ROWS_A_PAGE = 25
const WIDEST_CELL = 80
const MOST_COLUMNS = 40

interface Listing {
  readonly dataset: DatasetPlan
  readonly query: RowQuery
  readonly report: RowsReport
}

function Controls({ dataset: { name }, query }: Omit<Listing, "report">): JSX.Element {
  const { search, where, sort, descending } = query
  return (
    <form class="row-controls" action={rowsPath(name)}>
      <input
        type="search"
        name="search"
        value={search ?? ""}
        placeholder="Search"
        aria-label="Search every column"
      />
      <input name="where" placeholder="column=value" aria-label="Filter, as column=value" pattern=".+=.*" />
      <button type="submit">Show</button>
      {sort && <input type="hidden" name="sort" value={sort} />}
      {descending && <input type="hidden" name="descending" value="1" />}
      {where.map((condition) => (
        <>
          <input type="hidden" name="where" value={condition} />
          <a
            class="chip"
            href={rowsPath(name, { ...query, where: where.filter((other) => other !== condition) })}
            aria-label={`Remove the filter ${condition}`}
          >
            {shortened(condition, WIDEST_CELL)} ×
          </a>
        </>
      ))}
    </form>
  )
}

/** A title leads, where there is one. The rest keep the dataset's order. */
function columnsShown({ columns }: RowsReport): string[] {
  const listed = columns.length > 1 ? columns.filter((column) => !isDocument(column)) : columns
  return listed.toSorted((a, b) => Number(b === "title") - Number(a === "title")).slice(0, MOST_COLUMNS)
}

/** By its key, which stays true as rows come and go; failing that, by its place in this list. */
function linkTo({ dataset, query, report }: Listing, index: number): string {
  const key = Object.entries(report.rows[index] ?? {}).filter(([column]) =>
    keyOf(dataset).some((name) => isSameName(name, column)),
  )
  if (key.length === 0 || key.some(([, value]) => !value))
    return rowPath(dataset.name, { ...query, offset: query.offset + index })
  return rowPath(dataset.name, { where: key.map(([name, value]) => `${name}=${value}`) })
}

function cellText(cell: Cell | undefined): string {
  return shortened(cell ?? "", WIDEST_CELL)
}

function Grid(listing: Listing): JSX.Element {
  const { dataset, query, report } = listing
  const columns = columnsShown(report)
  const [lead = "", ...others] = columns
  const order = query.descending ? "descending" : "ascending"
  return (
    <div class="card scrolls">
      <table class="grid">
        <thead>
          <tr>
            {columns.map((sort) => (
              <th scope="col" aria-sort={sort === query.sort ? order : undefined}>
                <a
                  href={rowsPath(dataset.name, {
                    ...query,
                    sort,
                    descending: sort === query.sort && !query.descending,
                  })}
                >
                  {sort}
                </a>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {report.rows.map((row, index) => (
            <tr data-href={linkTo(listing, index)}>
              <th scope="row">
                <a class="name" href={linkTo(listing, index)}>
                  {cellText(row[lead]).trim() || "(empty)"}
                </a>
              </th>
              {others.map((column) => (
                <td>{cellText(row[column])}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

async function render(visit: Visit): Promise<View> {
  const { project, survey, name, url, signal } = visit
  const dataset = named("dataset", survey.plan.datasets, name)
  const page = numberParam(url, "rows") ?? 1
  const query = rowQueryOf(url, ROWS_A_PAGE, (page - 1) * ROWS_A_PAGE)
  const slot = await filledSlot(visit, async () => {
    const report = await readRows(project, name, query, signal)
    return (
      <>
        <div class="section-head">
          <Controls dataset={dataset} query={query} />
          <p class="muted">
            {counted(report.total, "row")}, read <Ago at={survey.now} />
          </p>
        </div>
        {report.warnings.map((warning) => (
          <Notice tone="warn">{warning}</Notice>
        ))}
        {report.rows.length > 0 ? (
          <Grid dataset={dataset} query={query} report={report} />
        ) : (
          <Empty>No row matches.</Empty>
        )}
        <Pager paging={{ url, param: "rows", size: ROWS_A_PAGE, page, total: report.total }} />
      </>
    )
  })
  const body = (
    <>
      <Heading above="Rows of" title={<Link to={datasetPath(name)}>{name}</Link>}>
        <DatasetAge survey={survey} dataset={dataset} />
      </Heading>
      {slot}
    </>
  )
  return { title: `Rows of ${name}`, body }
}

export const rowsPage: Page = { path: "/datasets/:name/rows", render }
