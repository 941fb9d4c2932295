import { spellDay, wallTime } from "../../../core/calendar.ts"
import type { Period } from "../../../core/job/period.ts"
import { type PeriodCell, periodCell, recentPeriods } from "../../../core/job/period-calendar.ts"
import type { Run } from "../../../core/job/run.ts"
import type { JobPlan, PeriodLength } from "../../../core/plan/job.ts"
import type { Sql } from "../../../store/port.ts"
import { recentRuns } from "../../../store/runs.ts"
import type { Survey } from "../../../watch/survey.ts"
import { runPath } from "../links.ts"
import type { JSX } from "./frame.ts"

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
const STATES: readonly PeriodCell["state"][] = [
  "final",
  "provisional",
  "stale",
  "placeholder",
  "unsynced",
  "absent",
]
/** A period's last few runs may be overlaps, which belong to no period. */
const RUNS_AT_AN_END = 3
const RUNS_SEARCHED_FOR_A_LATE_SYNC = 500
const PERIODS_SEARCHED_FOR_A_LATE_SYNC = 3

function periodsShown({ oncePer, timezone }: JobPlan, now: number): number {
  const daysThisWeek = new Date(wallTime(now, timezone)).getUTCDay() || 7
  return { hour: 42, day: 4 * 7 + daysThisWeek, week: 28, month: 14 }[oncePer ?? "day"]
}

/** One short look-up in the index, however long the history is. */
async function lastRunOf(store: Sql, job: string, { id, start, end }: Period): Promise<Run | undefined> {
  const lastBefore = async (limit: number, before: number): Promise<Run | undefined> =>
    (await recentRuns(store, job, limit, before)).find(({ period }) => period?.id === id)
  const last = await lastBefore(RUNS_AT_AN_END, end)
  if (last?.period?.state !== "unsynced") return last
  return (
    (await lastBefore(
      RUNS_SEARCHED_FOR_A_LATE_SYNC,
      end + PERIODS_SEARCHED_FOR_A_LATE_SYNC * (end - start),
    )) ?? last
  )
}

export function periodCellsOf(store: Sql, { jobs, now }: Survey, job: JobPlan): Promise<PeriodCell[]> {
  return Promise.all(
    recentPeriods(job, now, periodsShown(job, now)).map(async (period) =>
      periodCell(job, jobs.get(job.name) ?? {}, period, await lastRunOf(store, job.name, period), now),
    ),
  )
}

function labelOf(length: PeriodLength, id: string): string {
  if (length === "hour") return `${id.slice(11)}:00`
  if (length === "week") return id.slice(5)
  const [day = "", month = ""] = spellDay(id).split(" ")
  if (length === "month") return month
  return day === "1" ? `${day} ${month}` : day
}

export function Calendar({
  length,
  cells,
}: {
  length: PeriodLength
  cells: readonly PeriodCell[]
}): JSX.Element {
  return (
    <div class="card padded">
      <ol class="calendar">
        {length === "day" &&
          WEEKDAYS.map((name) => (
            <li class="weekday" aria-hidden="true">
              {name}
            </li>
          ))}
        {cells.map(({ period: { id }, state, runId }) => (
          <li
            class={`period ${state}`}
            data-tip={`${id} · ${state === "idle" ? "nothing was due" : state}`}
            data-href={runId && runPath(runId)}
          >
            {labelOf(length, id)}
            <span class="unseen"> {state}</span>
          </li>
        ))}
      </ol>
      <ul class="legend">
        {STATES.map((state) => (
          <li>
            <i class={`period ${state}`} />
            {state}
          </li>
        ))}
      </ul>
    </div>
  )
}
