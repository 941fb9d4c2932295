import { basename, dirname, isAbsolute, parse, resolve } from "node:path"
import { globSync } from "tinyglobby"
import { planFromObject } from "../../config/parse.ts"
import { dayOf, spellDay } from "../../core/calendar.ts"
import { explain } from "../../core/errors.ts"
import { named } from "../../core/names.ts"
import { proposeDate, proposeKey, proposeMaxAge, type SampledColumn } from "../../core/proposal.ts"
import { type Duration, spellDuration } from "../../core/time.ts"
import { counted } from "../../core/words.ts"
import { pageOfRows } from "../../measure/rows.ts"
import type { Setting } from "../../project.ts"
import { statOf } from "../disk.ts"
import { type Resource, type Scan, usesOf } from "../model.ts"
import { isPattern, isPlumbing, isRecords, isVague, shown } from "../paths.ts"
import { notableResources } from "../report.ts"

const SAMPLE_ROWS = 20_000
const KEPT = /\.(json|t?gz|xz|zst|zip|tar|sql|dump)$/

/** A config's keys in order, each with its value and perhaps a remark. */
export type Fields = Readonly<Record<string, readonly [value: unknown, remark?: string]>>

export interface Candidate extends Resource {
  readonly path: string
}

function exists(path: string): boolean {
  return isPattern(path)
    ? globSync(basename(path), { cwd: dirname(path) }).length > 0
    : statOf(path)?.isFile() === true
}

function writersOf(resource: Resource): string[] {
  return usesOf(resource, "writes").map(({ by }) => by.name)
}

/**
 * The files and tables worth watching. A run is unproven when what it produces is not there, so an output that a
 * job has so far done without, and may write only now and then, is left out unless something else reads it.
 */
export function candidatesOf(scan: Scan): Candidate[] {
  const subjects = new Set(scan.findings.map(({ subject }) => subject))
  const located = notableResources(scan).flatMap((resource): Candidate[] => {
    const { path } = resource
    if (!path || isVague(path) || isPattern(dirname(path)) || isPlumbing(path)) return []
    return isAbsolute(path) || scan.root ? [{ ...resource, path: resolve(scan.root ?? "/", path) }] : []
  })
  const present = new Set(located.filter(({ path }) => exists(path)))
  const haveRun = new Set([...present].flatMap(writersOf))
  return located.filter((candidate) => {
    const { name, path, table } = candidate
    const writers = writersOf(candidate)
    const isShared =
      writers.length > 0 && usesOf(candidate, "reads").some(({ by }) => !writers.includes(by.name))
    if (subjects.has(name) || (isShared && !statOf(path)?.isDirectory())) return true
    if (path.endsWith(".log")) return false
    if (present.has(candidate))
      return table !== undefined || isRecords(path) || (writers.length > 0 && KEPT.test(path))
    return isRecords(path) && !isPattern(path) && writers.some((writer) => !haveRun.has(writer))
  })
}

/** A short name, and a fuller one for when that is taken. */
export function datasetWishes({ path, table }: Candidate): [string, string] {
  const { name, base } = parse(path.replaceAll("*", ""))
  return table ? [table, `${name}.${table}`] : [name, base]
}

async function sample(
  setting: Setting,
  fields: Fields,
): Promise<{ total: number; columns: SampledColumn[] }> {
  const entry = Object.fromEntries(Object.entries(fields).map(([key, [value]]) => [key, value]))
  const { datasets } = planFromObject(
    { datasets: { it: entry } },
    { dir: setting.plan.dir, hostZone: setting.plan.timezone },
  )
  const { total, columns, rows } = await pageOfRows(setting, named("dataset", datasets, "it"), {
    limit: SAMPLE_ROWS,
  })
  return { total, columns: columns.map((name) => ({ name, values: rows.map((row) => row[name] ?? null) })) }
}

function maxAge(step: Duration | undefined, wait: Duration | undefined): Fields {
  const age = proposeMaxAge(step, wait)
  return age
    ? { max_age: [spellDuration(age), step ? "from the gaps between its dates" : "two runs of its producer"] }
    : {}
}

async function fromRows(setting: Setting, source: Fields, wait: Duration | undefined): Promise<Fields> {
  const [zone, now] = [setting.plan.timezone, setting.clock()]
  const { total, columns } = await sample(setting, source)
  if (total === 0)
    return { ...source, rows: [{ min: 0 }, "it is empty now; remove this if it never should be"] }
  const isWhole = total <= SAMPLE_ROWS
  const date = proposeDate(columns, zone, now)
  const key = proposeKey(columns)
  return {
    ...source,
    ...(key && {
      key: [
        key,
        `unique in ${isWhole ? "all" : "the first"} ${counted(Math.min(total, SAMPLE_ROWS), "row")}`,
      ],
    }),
    ...(date && {
      date: [date.column, isWhole ? `the newest is ${spellDay(dayOf(date.newest, zone))}` : undefined],
    }),
    ...maxAge(date?.step, wait),
  }
}

async function withColumnNames(setting: Setting, source: Fields): Promise<Fields> {
  const { columns } = await sample(setting, { ...source, header: [1] })
  return {
    ...source,
    header: [columns.map((_, index) => `column${index + 1}`), "it has no header row; name these"],
  }
}

/** A dataset's entry, with what its rows suggest. `wait` is the longest time between two runs of its producer. */
export async function datasetFields(
  setting: Setting,
  { path, table }: Candidate,
  wait: Duration | undefined,
): Promise<{ fields: Fields; note?: string }> {
  const location = shown(setting.plan.dir, path)
  const source: Fields = table ? { sqlite: [location], table: [table] } : { file: [location] }
  const unseen = { ...source, ...maxAge(undefined, wait) }
  if (!statOf(path)) return { fields: unseen, note: isPattern(path) ? undefined : "It does not exist yet." }
  if (!table && !isRecords(path) && !path.endsWith(".json")) return { fields: unseen }
  try {
    const fields = await fromRows(setting, source, wait).catch(async (error) => {
      if (!/have no header/.test(explain(error))) throw error
      return fromRows(setting, await withColumnNames(setting, source), wait)
    })
    return { fields }
  } catch (error) {
    const note = `Its rows could not be read: ${explain(error)}`
    return {
      fields: table ? unseen : { ...unseen, format: ["plain", "watches the file, and not its rows"] },
      note,
    }
  }
}
