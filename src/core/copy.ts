// When a copy may be published.
import type { DatasetPlan } from "./plan/dataset.ts"
import { allowedChange, type Baseline, judgeVolume, NO_BASELINE } from "./volume.ts"
import { counted, figure, listed } from "./words.ts"

/** What publishing would do to the target. */
export interface Impact {
  readonly before: number
  readonly after: number
  readonly deleted: number
  /** The keys of the first few that would be deleted. */
  readonly examples: readonly string[]
  readonly dependents: readonly Dependents[]
}

/** The rows of a table that refer to those that would be deleted. */
export interface Dependents {
  readonly table: string
  readonly rows: number
  /** What their foreign key does on a delete. */
  readonly fate: "deleted" | "changed" | "forbids"
}

export interface Circumstances {
  readonly source: DatasetPlan
  readonly target: DatasetPlan
  /** The target's. */
  readonly baseline: Baseline
  /** Says which records of the source could neither be read nor told apart, if any. */
  readonly unread?: string
  /** An earlier refusal that a person has accepted. It covers the same again, and nothing worse. */
  readonly accepted?: Impact
}

export interface Refusal {
  /** Lower-case clauses. */
  readonly reasons: readonly string[]
  /** Absent where accepting cannot make it right. */
  readonly acceptable?: Impact
}

const LARGEST_SHARE_DELETED = 1 / 4
const LEAST_NOTABLE_DELETION = 10

/** A table that was filled by other means has a size, though none is on record. */
function baselineFor({ before }: Impact, { baseline, accepted }: Circumstances): Baseline {
  const known = baseline.accepted.length || !before ? baseline.accepted : [before]
  return { accepted: accepted ? [...known, accepted.after] : known }
}

function volumeReason(impact: Impact, circumstances: Circumstances): string | undefined {
  const { source, target, accepted } = circumstances
  const { after } = impact
  if (after === accepted?.after) return undefined
  if (after === 0 && target.rows.min !== 0) return `${source.name} has no rows`
  const ofSource = judgeVolume(source.rows, NO_BASELINE, after)
  if (ofSource) return `${source.name} has ${counted(after, "row")}, ${ofSource.because}`
  const breach = judgeVolume(target.rows, baselineFor(impact, circumstances), after)
  return breach && `${target.name} would have ${counted(after, "row")}, ${breach.because}`
}

function deletion({ before, deleted, examples }: Impact, target: DatasetPlan): string {
  const more = deleted > examples.length ? [`${figure(deleted - examples.length)} more`] : []
  const named = examples.length ? ` (${listed([...examples, ...more])})` : ""
  return `${figure(deleted)} of the ${counted(before, "row")} in ${target.name} would be deleted${named}`
}

function deletesTooMany({ before, deleted }: Impact, { target, accepted }: Circumstances): boolean {
  const { maxChange } = target.rows
  const allowed = Math.max(
    before * LARGEST_SHARE_DELETED,
    LEAST_NOTABLE_DELETION - 1,
    maxChange ? allowedChange(maxChange, before) : 0,
    accepted?.deleted ?? 0,
  )
  return deleted > allowed
}

function cascade({ table, rows, fate }: Dependents): string {
  const them = `${counted(rows, "row")} of ${table}`
  return fate === "forbids"
    ? `the deletes are forbidden by a foreign key, from ${them}`
    : `the deletes would cascade, and ${them} would be ${fate}`
}

function isCovered(dependents: Dependents, accepted: Impact | undefined): boolean {
  return Boolean(
    accepted?.dependents.some(({ table, rows }) => table === dependents.table && rows >= dependents.rows),
  )
}

/** Undefined when the copy may be published. */
export function judgeCopy(impact: Impact, circumstances: Circumstances): Refusal | undefined {
  const { source, target, unread, accepted } = circumstances
  if (unread && impact.deleted)
    return { reasons: [`${deletion(impact, target)}, and in ${source.name}, ${unread}`] }
  const forbidding = impact.dependents.filter(({ fate }) => fate === "forbids")
  if (forbidding.length) return { reasons: [deletion(impact, target), ...forbidding.map(cascade)] }

  const cascades = impact.dependents.filter((dependents) => !isCovered(dependents, accepted))
  const reasons = [
    volumeReason(impact, circumstances),
    (deletesTooMany(impact, circumstances) || cascades.length > 0) && deletion(impact, target),
    ...cascades.map(cascade),
  ].filter((reason) => typeof reason === "string")
  return reasons.length ? { reasons, acceptable: impact } : undefined
}

/** Finishes "Accepted …". */
export function spellImpact({ after, deleted, dependents }: Impact, target: string): string {
  const effects = [
    ...(deleted ? [`${figure(deleted)} deleted`] : []),
    ...dependents.map(({ table, rows, fate }) => `${counted(rows, "row")} of ${table} ${fate}`),
  ]
  return `${counted(after, "row")} in ${target}${effects.length ? `, with ${listed(effects)}` : ""}`
}
