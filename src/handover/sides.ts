// Brings both systems into DuckDB in one shape, whatever their kinds and columns.
import { StopgapError } from "../core/errors.ts"
import type { Dating } from "../core/handover/facts.ts"
import { named } from "../core/names.ts"
import { spellUnread } from "../core/observation.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import { FACTS, type Fact, type Field, type HandoverPlan, type SystemPlan } from "../core/plan/handover.ts"
import { DateSurvey } from "../core/spelling/dates.ts"
import type { Dataset } from "../datasets/dataset.ts"
import { dateOptionsOf } from "../datasets/dates.ts"
import { withDatasets } from "../datasets/open.ts"
import type { Context } from "../datasets/port.ts"
import { literal } from "../datasets/sql.ts"
import { doubtsOf } from "../measure/look.ts"
import { type Reading, step, timeoutOf } from "../measure/reading.ts"
import type { Archive } from "./archive.ts"
import { Columns, NOTHING } from "./columns.ts"

/**
 * A table of text with the columns `old_id`, `state` (open or closed), `closedOn` and `closedBy`,
 * and `title` for the old system or `new_id` for the new. Only a closed id has a date and a person.
 */
export interface Side {
  readonly table: string
  /** The facts that it has a column for. */
  readonly facts: readonly Fact[]
  dating(context: Context): Promise<Dating>
}

export interface Sides {
  readonly old: Side
  readonly new: Side
}

/** Copies what `query` selects from a dataset into a table, so that all later questions get one and the same answer. */
async function tableFrom(
  within: Reading,
  plan: DatasetPlan,
  fields: readonly (Field | undefined)[],
  query: (columns: Columns, dataset: Dataset) => string,
): Promise<string> {
  return step(within, timeoutOf(plan), (context) =>
    withDatasets([plan], context, async ([dataset]) => {
      const duckdb = await context.duckdb()
      const table = duckdb.newName()
      const columns = await Columns.of(dataset, fields, context)
      await duckdb.all(`CREATE TABLE ${table} AS ${query(columns, dataset)}`, context.signal)
      const { unread } = await doubtsOf(dataset, within.redact)
      if (!unread) return table
      throw new StopgapError(
        `In ${plan.name}, ${spellUnread(unread)}.`,
        "Repair each, since it may hold an id.",
      )
    }),
  )
}

/** The date stands in only where no state is named, since a tracker may keep the date of a record that it reopens. */
function factsIn(columns: Columns, system: SystemPlan): Fact[] {
  return FACTS.filter((fact) =>
    columns.has(fact === "state" ? (system.state ?? system.closedOn) : system[fact]),
  )
}

function factsSql(columns: Columns, system: SystemPlan, closed: readonly string[]): string[] {
  const [state, closedOn, closedBy] = FACTS.map((fact) => columns.text(system[fact]))
  const isKnown = factsIn(columns, system).includes("state")
  const isClosed = system.state ? `lower(${state}) IN (${closed.map(literal)})` : `${closedOn} IS NOT NULL`
  const ifClosed = (value = NOTHING): string => (isKnown ? `if(${isClosed}, ${value}, NULL)` : value)
  return [
    `${isKnown ? `if(${isClosed}, 'closed', 'open')` : NOTHING} AS state`,
    `${ifClosed(closedOn)} AS closedOn`,
    `${ifClosed(closedBy)} AS closedBy`,
  ]
}

/** Whether 03/08 is in March is decided by the whole column, so all but its ISO dates are surveyed first. */
function datingOf(
  within: Reading,
  plan: DatasetPlan,
  column: Field | undefined,
  table: string,
): Side["dating"] {
  return (context) =>
    context.shared(`dating ${table}`, async () => {
      const survey = new DateSurvey(dateOptionsOf(plan, { name: String(column) }, within.clock()))
      const spellings = `SELECT DISTINCT closedOn FROM ${table} WHERE closedOn NOT LIKE '____-__-__%' ORDER BY 1`
      for await (const batch of (await context.duckdb()).stream(spellings, context.signal))
        for (const [text] of batch) survey.add(String(text))
      return { zone: plan.timezone, read: survey.reader() }
    })
}

async function sideOf(
  within: Reading,
  system: SystemPlan,
  closed: readonly string[],
  others: readonly (string | undefined)[],
  query: (columns: Columns, facts: readonly string[], dataset: Dataset) => string,
): Promise<Side> {
  const plan = named("dataset", within.plan.datasets, system.dataset)
  let facts: Fact[] = []
  const names = [system.id, ...FACTS.map((fact) => system[fact]), ...others]
  const table = await tableFrom(within, plan, names, (columns, dataset) => {
    columns.need(system.id)
    facts = factsIn(columns, system)
    return query(columns, factsSql(columns, system, closed), dataset)
  })
  return { table, facts, dating: datingOf(within, plan, system.closedOn, table) }
}

function oldSide(within: Reading, { from, closed }: HandoverPlan): Promise<Side> {
  return sideOf(within, from, closed, [from.title], (columns, facts) => {
    columns.need(from.title, ...FACTS.map((fact) => from[fact]))
    return columns.select([
      `${columns.text(from.id)} AS old_id`,
      ...facts,
      `${columns.text(from.title)} AS title`,
      `${columns.text(from.closedOn)} IS NOT NULL AS is_dated`,
    ])
  })
}

/** A record may name several old ids, and the same one in several places. */
function oldIdsSql(columns: Columns, names: readonly string[], pattern: string | undefined): string {
  const [only = "", other] = names
  if (!pattern && !other && !columns.isList(only)) return columns.text(only)
  const items = `flatten([${names.map((name) => columns.items(name))}])`
  if (!pattern) return `unnest(list_distinct(${items}))`
  const hasGroup = (new RegExp(`${pattern}|`).exec("")?.length ?? 0) > 1
  // DuckDB's regular expressions spell a named group as Python does.
  const spelled = literal(pattern.replace(/\(\?<(?=\w+>)/g, "(?P<"))
  const found = `list_transform(${items}, lambda item: regexp_extract_all(item, ${spelled}, ${Number(hasGroup)}))`
  return `unnest(list_distinct(flatten(${found})))`
}

function newSideByOldId(within: Reading, { to, closed }: HandoverPlan): Promise<Side> {
  const names = to.oldId.length ? to.oldId : [to.id]
  return sideOf(within, to, closed, names, (columns, facts, { isSchemaless }) => {
    // JSON has no `labels.name` until some record has a label.
    if (!isSchemaless) columns.need(...names)
    const all = columns.select([
      `${oldIdsSql(columns, names, to.pattern)} AS old_id`,
      `${columns.text(to.id)} AS new_id`,
      ...facts,
    ])
    // Pages of an export may overlap, and a record that comes twice is still one answer.
    return `SELECT DISTINCT * FROM (${all}) WHERE old_id <> '' AND new_id IS NOT NULL`
  })
}

/** Every record of the new system, with no `old_id`. */
export function newSideAsItIs(within: Reading, { to, closed }: HandoverPlan): Promise<Side> {
  return sideOf(within, to, closed, [], (columns, facts) =>
    columns.select([`${columns.text(to.id)} AS new_id`, ...facts]),
  )
}

/** `pairs` is a table of `old_id` and `new_id`. */
function newSideByMap(within: Reading, { to, closed }: HandoverPlan, pairs: string): Promise<Side> {
  return sideOf(within, to, closed, [], (columns, facts) => {
    const records = columns.select([`${columns.text(to.id)} AS new_id`, ...facts])
    return `SELECT DISTINCT * FROM (SELECT old_id, new_id FROM ${pairs} WHERE old_id IS NOT NULL) JOIN (${records}) USING (new_id)`
  })
}

export async function liveSides(within: Reading, handover: HandoverPlan): Promise<Sides> {
  const { map } = handover
  const old = await oldSide(within, handover)
  if (!map) return { old, new: await newSideByOldId(within, handover) }
  const plan = named("dataset", within.plan.datasets, map.dataset)
  const pairs = await tableFrom(within, plan, [map.oldId, map.newId], (columns) => {
    columns.need(map.oldId, map.newId)
    return columns.select([`${columns.text(map.oldId)} AS old_id`, `${columns.text(map.newId)} AS new_id`])
  })
  return { old, new: await newSideByMap(within, handover, pairs) }
}

/** The frozen id map is both the old side and the way to the new, where a record may since have lost its old id. */
export async function frozenSides(within: Reading, handover: HandoverPlan, archive: Archive): Promise<Sides> {
  const table = await step(within, undefined, async (context) => {
    const duckdb = await context.duckdb()
    const name = duckdb.newName()
    const fields = ["oldId", "newId", ...FACTS].map((field) => `${field}: 'VARCHAR'`)
    // Brackets make a character that DuckDB would take for a wildcard stand for itself.
    const path = literal(archive.idMapPath.replace(/[*?[]/g, "[$&]"))
    await duckdb.all(
      `CREATE TABLE ${name} AS SELECT oldId AS old_id, newId AS new_id, ${FACTS}, ${NOTHING} AS title, false AS is_dated
        FROM read_ndjson(${path}, columns = {${fields}})`,
      context.signal,
    )
    return name
  })
  const dating: Dating = { zone: within.plan.timezone, read: () => undefined }
  return {
    old: { table, facts: FACTS, dating: async () => dating },
    new: await newSideByMap(within, handover, table),
  }
}
