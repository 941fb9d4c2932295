import { findColumn, needColumn } from "../core/column.ts"
import type { Dataset } from "../datasets/dataset.ts"
import type { Column, Context } from "../datasets/port.ts"
import { inDuckDb, select, type Table, textsOf } from "../datasets/table.ts"

export const NOTHING = "NULL::VARCHAR"

async function tableOf(dataset: Dataset, columns: readonly Column[], context: Context): Promise<Table> {
  if (dataset.table && columns.length > 0) return inDuckDb(dataset.table, context, columns)
  const batches = columns.length ? dataset.rows({ columns: columns.map(({ name }) => name) }) : []
  const loaded = await (await context.duckdb()).load({ columns, batches }, context.signal)
  return { ...loaded, name: dataset.plan.name, tests: [] }
}

/** Each step is a query of its own, because DuckDB would work an expression out again wherever it is repeated. */
function tidied(table: Table): string {
  const names = table.columns.map((_, index) => `c${index}`)
  const texts = textsOf(table).map((text, index) => `${text} AS c${index}`)
  // Trimming every value would cost more than reading the file.
  const trimmed = names.map(
    (c) => `if(${c} LIKE ' %' OR ${c} LIKE '% ', nullif(trim(${c}), ''), nullif(${c}, '')) AS ${c}`,
  )
  return `SELECT ${[...trimmed, "1"]} FROM (${select(table, [...texts, "1"])})`
}

/** Some columns of a dataset, as SQL for DuckDB. Their values are trimmed text, and NULL when empty. */
export class Columns {
  private constructor(
    private readonly dataset: Dataset,
    private readonly wanted: readonly Column[],
    private readonly from: string,
  ) {}

  /** A name that the dataset lacks reads as NULL. */
  static async of(dataset: Dataset, names: readonly string[], context: Context): Promise<Columns> {
    const wanted = [...new Set(names.flatMap((name) => findColumn(dataset.columns, name) ?? []))]
    return new Columns(dataset, wanted, tidied(await tableOf(dataset, wanted, context)))
  }

  has(name: string | undefined): boolean {
    return this.find(name) !== undefined
  }

  /** Throws for a column that is not there, unless there are no columns at all, as in `[]`. */
  need(...names: readonly (string | undefined)[]): void {
    const { columns, plan } = this.dataset
    for (const name of names)
      if (name !== undefined && columns.length > 0) needColumn(columns, name, plan.name)
  }

  isList(name: string): boolean {
    return this.find(name)?.type === "list"
  }

  text(name: string | undefined): string {
    const column = this.find(name)
    return column ? `c${this.wanted.indexOf(column)}` : NOTHING
  }

  /** A list's items, or a single value as a list of one. */
  items(name: string): string {
    const text = this.text(name)
    if (!this.isList(name)) return `[${text}]`
    return `if(starts_with(${text}, '[') AND json_valid(${text}), json_extract_string(${text}, '$[*]'), [${text}])`
  }

  select(values: readonly string[]): string {
    return `SELECT ${values} FROM (${this.from})`
  }

  private find(name: string | undefined): Column | undefined {
    return name === undefined ? undefined : findColumn(this.wanted, name)
  }
}
