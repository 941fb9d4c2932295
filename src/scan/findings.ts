import { basename, dirname } from "node:path"
import { dayOf, spellDay } from "../core/calendar.ts"
import { spellRhythm } from "../core/habit.ts"
import { DAY, type Instant } from "../core/time.ts"
import { counted, listed } from "../core/words.ts"
import {
  type Actor,
  distinct,
  type Flaw,
  type FoundJob,
  type Keeper,
  type Place,
  placeOf,
  type Resource,
  type ScanFinding,
  type Unknown,
  type Use,
  usesOf,
} from "./model.ts"
import { isDataFile, isPlumbing, isVague, shown, shownPlace } from "./paths.ts"
import { changesOf, keeperOf, lastCommitAt } from "./people.ts"
import type { Supplies } from "./producers.ts"

/** GitHub turns off the schedules of a public repository after 60 days without activity. */
const IDLE_LIMIT_DAYS = 60
const IDLE_WARNING_DAYS = 50
const PUBLISHED = /\.(html?|md|png|svg|jpe?g|pdf|ics|rss|prom|gz)$/i
const MOST_NAMED = 4

export interface Judged {
  readonly findings: ScanFinding[]
  readonly keepers: Keeper[]
  readonly unknown: Unknown[]
}

export function actorName(root: string | undefined, { kind, name }: Actor): string {
  return kind === "job" ? name : shown(root, name)
}

function spellUses(root: string | undefined, uses: readonly Use[]): string {
  const names = distinct(uses, ({ by }) => by.name).map((use) =>
    use.by.kind === "job" ? `${use.by.name} (${shownPlace(root, use)})` : shownPlace(root, use),
  )
  return listed(names, MOST_NAMED)
}

/** Data, a page or a picture, and not a program, a folder or a setting that a job puts in place. */
function isOutput({ path = "", table }: Resource): boolean {
  return (
    table !== undefined || (!isVague(path) && !isPlumbing(path) && (isDataFile(path) || PUBLISHED.test(path)))
  )
}

function secondReader(root: string | undefined, resource: Resource): Flaw | undefined {
  const writes = usesOf(resource, "writes")
  const writer = writes.find(({ by }) => by.kind === "job")
  // A writer that reads its own output back depends on nobody.
  const outsiders = usesOf(resource, "reads").filter(
    ({ by, file }) => !writes.some((write) => write.by.name === by.name || write.file === file),
  )
  // A module that two jobs share is one reader, and so is a page with its built or saved copy.
  const readers = distinct(
    distinct(outsiders, ({ by }) => by.name),
    ({ file, line }) => `${basename(file)}:${line}`,
  )
  const [, second] = readers
  if (!writer || !second || !isOutput(resource)) return undefined
  return {
    ...placeOf(second),
    code: "second-reader",
    sentence: `${writer.by.name} writes it, and it has ${readers.length} readers: ${spellUses(root, readers)}.`,
    next: "It is an interface now. Declare it as a dataset, so that each run leaves a trace.",
  }
}

function keptBy({ person, history, lastChangedAt }: Keeper): string {
  const last = spellDay(dayOf(lastChangedAt, "UTC"))
  if (!history) return `${person} owns it, and it last changed on ${last}`
  return `${person} made ${history.changes} of its ${history.of} commits, ${spellRhythm(history.every)}, the last on ${last}`
}

interface Verdict {
  readonly flaw?: Flaw
  readonly keeper?: Keeper
  readonly doubt?: Unknown
}

async function unwritten(
  resource: Resource,
  read: Place,
  readers: string,
  supplies: Supplies,
): Promise<Verdict> {
  const changes = await changesOf(resource)
  const keeper = await keeperOf(resource, changes)
  if (keeper === "others") return {}
  if (keeper) {
    const sentence = `No job writes it: ${keptBy(keeper)}. It is read by ${readers}.`
    const next = "Declare the step with by: and expected:, and name a stand_in."
    return { keeper, flaw: { ...read, code: "single-person", sentence, next } }
  }
  if (!supplies.mayAge(resource, changes))
    return { doubt: { ...read, sentence: `Nothing writes ${resource.name}, but it may hold constants.` } }
  const sentence = `It is read by ${readers}, but nothing that was scanned writes it.`
  const next = "Give it a producer, point the reader elsewhere, or declare it external."
  return { flaw: { ...read, code: "no-producer", sentence, next } }
}

async function judgeSupply(
  root: string | undefined,
  resource: Resource,
  supplies: Supplies,
): Promise<Verdict> {
  const reads = supplies.dependents(resource)
  if (!reads[0]) return {}
  const supply = supplies.of(resource)
  const readers = spellUses(root, reads)
  switch (supply.kind) {
    case "produced":
      return {}
    case "doubtful":
      return {
        doubt: {
          ...placeOf(supply.place),
          sentence: `Whether this keeps ${resource.name} up to date is not known.`,
        },
      }
    case "unscheduled": {
      const sentence = `It is written by ${spellUses(root, usesOf(resource, "writes"))}, which no schedule runs, and read by ${readers}.`
      const next = "Schedule the writer, or declare who runs it with by:."
      return { flaw: { ...placeOf(supply.writer), code: "unscheduled", sentence, next } }
    }
    case "none":
      return unwritten(resource, placeOf(reads[0]), readers, supplies)
  }
}

export async function judgeResources(
  root: string | undefined,
  resources: readonly Resource[],
  supplies: Supplies,
): Promise<Judged> {
  const judged: Judged = { findings: [], keepers: [], unknown: [] }
  for (const resource of resources) {
    const { flaw, keeper, doubt } = await judgeSupply(root, resource, supplies)
    for (const found of [secondReader(root, resource), flaw]) {
      if (found) judged.findings.push({ subjectKind: "dataset", subject: resource.name, ...found })
    }
    if (keeper) judged.keepers.push(keeper)
    if (doubt) judged.unknown.push(doubt)
  }
  return judged
}

/** A workflow that commits keeps its own repository active. */
export async function idleWorkflow(
  { scheduler, steps, file, line }: FoundJob,
  now: Instant,
): Promise<Flaw[]> {
  if (scheduler !== "github" || steps.some(({ command }) => /\bgit\b.*\bpush\b/.test(String(command))))
    return []
  const last = await lastCommitAt(dirname(file))
  const days = last === undefined ? 0 : Math.floor((now - last) / DAY)
  if (days < IDLE_WARNING_DAYS) return []
  return [
    {
      file,
      line,
      code: "idle-workflow",
      sentence: `The last commit here is ${counted(days, "day")} old, and GitHub turns off a public repository's schedules after ${IDLE_LIMIT_DAYS} days without activity.`,
      next: "Watch it from outside: give it expected:, and end it with a ping.",
    },
  ]
}
