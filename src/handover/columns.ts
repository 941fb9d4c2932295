import { findColumn, needColumn } from "../core/column.ts"
import { StopgapError } from "../core/errors.ts"
import type { Field } from "../core/plan/handover.ts"
import { listed } from "../core/words.ts"
import type { Dataset } from "../datasets/dataset.ts"
import type { Column, Context } from "../datasets/port.ts"
import { inDuckDb, select, type Table, textsOf } from "../datasets/table.ts"

export const NOTHING = "NULL::VARCHAR"

/** The fields by which trackers name a person, a state or a label, the most exact first. */
const NAMING_FIELDS = ["login", "username", "name", "displayName", "email", "value"]
/** Exports that have one cell for all of a record's labels join them with commas. */
const JOINED_LIST = /^(labels|tags)$/i
const FIELDS_SUGGESTED = 3

const namesOf = (field: Field | undefined): readonly string[] => [field ?? []].flat()

/** JSON's objects come flattened, so `closed_by` stands for `closed_by.login`, or for itself where it is plain text. */
function columnsNamed({ columns, plan, isSchemaless }: Dataset, name: string): Column[] {
  const naming = NAMING_FIELDS.flatMap((field) => findColumn(columns, `${name}.${field}`) ?? [])
  const fields = columns.map((column) => column.name).filter((other) => other.startsWith(`${name}.`))
  if (isSchemaless && naming.length === 0 && fields.length > 0)
    throw new StopgapError(
      `In ${plan.name}, "${name}" holds objects.`,
      `Name one of their fields: ${listed(fields, FIELDS_SUGGESTED)}.`,
    )
  return [...naming, findColumn(columns, name) ?? []].flat()
}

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
  static async of(
    dataset: Dataset,
    fields: readonly (Field | undefined)[],
    context: Context,
  ): Promise<Columns> {
    const wanted = [...new Set(fields.flatMap(namesOf).flatMap((name) => columnsNamed(dataset, name)))]
    return new Columns(dataset, wanted, tidied(await tableOf(dataset, wanted, context)))
  }

  has(field: Field | undefined): boolean {
    return this.find(field).length > 0
  }

  /** Throws for a column that is not there, unless there are no columns at all, as in `[]`. */
  need(...fields: readonly (Field | undefined)[]): void {
    const { columns, plan } = this.dataset
    for (const name of fields.flatMap(namesOf))
      if (columns.length > 0 && !this.has(name)) needColumn(columns, name, plan.name)
  }

  isList(name: string): boolean {
    return JOINED_LIST.test(name) || this.find(name).some(({ type }) => type === "list")
  }

  text(field: Field | undefined): string {
    const values = this.find(field).map((column) => `c${this.wanted.indexOf(column)}`)
    return values.length > 1 ? `coalesce(${values})` : (values[0] ?? NOTHING)
  }

  /** A list's items, or a single value as a list of one. */
  items(name: string): string {
    const text = this.text(name)
    if (!this.isList(name)) return `[${text}]`
    const plain = JOINED_LIST.test(name) ? String.raw`regexp_split_to_array(${text}, '\s*,\s*')` : `[${text}]`
    return `if(starts_with(${text}, '[') AND json_valid(${text}), json_extract_string(${text}, '$[*]'), ${plain})`
  }

  select(values: readonly string[]): string {
    return `SELECT ${values} FROM (${this.from})`
  }

  private find(field: Field | undefined): Column[] {
    return namesOf(field).flatMap((name) => columnsNamed(this.dataset, name))
  }
}
