import { type AgeFacts, type AgeState, ageOf } from "../core/age.ts"
import type { Day } from "../core/calendar.ts"
import { advance, type DatasetState, NEVER_OBSERVED } from "../core/dataset-state.ts"
import { StopgapError } from "../core/errors.ts"
import { spellUnread } from "../core/observation.ts"
import { type DatasetPlan, neighboursOf } from "../core/plan/dataset.ts"
import { type Instant, isoTime } from "../core/time.ts"
import { asSentence, counted } from "../core/words.ts"
import type { Project, Setting } from "../project.ts"
import { lookAt } from "./look.ts"
import { observeDatasets } from "./observe.ts"
import { reading } from "./reading.ts"
import { statesOf } from "./states.ts"

export interface AgeReport {
  readonly name: string
  readonly state: AgeState
  readonly rows: number
  readonly oldest: Day | null
  readonly newest: Day | null
  /** Calendar days since `newest`. */
  readonly days: number | null
  readonly sentence: string
  readonly oldestAt: string | null
  readonly newestAt: string | null
  readonly from: AgeFacts["from"]
  readonly timezone: string
  readonly assumed: readonly string[]
  readonly undatedRows: number
  readonly unread: number
  /** Sentences about what was left out or is in doubt. */
  readonly warnings: readonly string[]
}

/** From what was last seen, with no reading. Throws if that look failed. */
function ageReportOf(
  dataset: DatasetPlan,
  { rows, age, look, problem }: DatasetState,
  now: Instant,
): AgeReport {
  if (rows === null || !age)
    throw new StopgapError(problem?.cause ?? `${dataset.name} has not been read yet.`, problem?.next)
  const { state, sentence, oldest = null, newest = null, days = null } = ageOf(dataset, { rows, age }, now)
  const { from, assumed = [], undatedRows = 0, example } = age
  const undated = `${counted(undatedRows, "row has", "rows have")} no usable date${example ? `, such as "${example}"` : ""}.`
  return {
    name: dataset.name,
    state,
    rows,
    oldest,
    newest,
    days,
    sentence,
    oldestAt: isoTime(oldest ? age.oldest : null),
    newestAt: isoTime(newest ? age.newest : null),
    from,
    timezone: dataset.timezone,
    assumed,
    undatedRows,
    unread: look?.unread?.count ?? 0,
    warnings: [
      ...(look?.unread ? [asSentence(spellUnread(look.unread))] : []),
      ...(undatedRows && newest ? [undated] : []),
      ...(look?.warnings ?? []),
    ],
  }
}

/** Looks now, and records nothing. `before` is what is known of the dataset, if anything. */
export async function measureAge(
  setting: Setting,
  dataset: DatasetPlan,
  before = NEVER_OBSERVED,
): Promise<AgeReport> {
  const at = setting.clock()
  const look = await reading(setting, undefined, (within) => lookAt(within, dataset))
  if (!look.age && look.rows > 0 && look.changedBy === undefined && !before.look) {
    throw new StopgapError(
      `Nothing in ${dataset.name} says how old it is.`,
      "Name its date column with date (--date).",
    )
  }
  return ageReportOf(dataset, advance(dataset, before, { at, look }), setting.clock())
}

/** The same for a dataset of the config, whose last change the store may know better than the dataset does. */
export async function observeAge(project: Project, dataset: DatasetPlan): Promise<AgeReport> {
  const stored = async (): Promise<DatasetState> =>
    (await statesOf(project, [dataset])).get(dataset.name) ?? NEVER_OBSERVED
  // A whole observation would also compare it with its neighbours, which its age does not need.
  const isComparedNeedlessly =
    neighboursOf(project.plan, dataset).length > 0 && (dataset.date || (await stored()).look)
  if (isComparedNeedlessly) return measureAge(project, dataset, await stored())
  await observeDatasets(project, [dataset.name])
  return ageReportOf(dataset, await stored(), project.clock())
}
