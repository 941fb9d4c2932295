import { acceptedRange } from "../../../core/accepted-range.ts"
import type { Run } from "../../../core/job/run.ts"
import type { JobState } from "../../../core/job/state.ts"
import { countBreach } from "../../../core/job/verdict.ts"
import { own } from "../../../core/names.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import { type Duration, HOUR, MINUTE } from "../../../core/time.ts"
import { NO_BASELINE } from "../../../core/volume.ts"
import { runPath } from "../links.ts"
import { Chart, type Point, roundedUp } from "./chart.tsx"
import type { JSX } from "./frame.ts"
import { durationOf, spellTook } from "./run-table.tsx"

const MOST_COUNTS_CHARTED = 7

function pointsOf(runs: readonly Run[], measure: (run: Run) => number | undefined): Point[] {
  return runs.toReversed().flatMap((run) => {
    const value = measure(run)
    return value === undefined
      ? []
      : { at: run.place, value, href: runPath(run.id), isFlagged: run.outcome !== "ok" }
  })
}

function roundedUpDuration(duration: Duration): Duration {
  const unit = [HOUR, MINUTE].find((size) => duration > size) ?? 1
  return roundedUp(duration / unit) * unit
}

/** One for each count, and one of durations. `runs` are newest first. */
export function jobCharts(job: JobPlan, state: JobState, runs: readonly Run[]): JSX.Element[] {
  const worked = runs.filter(({ outcome, resumed }) => outcome !== "skipped" && !resumed)
  const names = [...new Set(worked.flatMap(({ counts }) => Object.keys(counts)))].slice(
    0,
    MOST_COUNTS_CHARTED,
  )
  const charts = names.map((name) => {
    const baseline = own(state.baselines ?? {}, name) ?? NO_BASELINE
    const range = acceptedRange(own(job.counts, name) ?? {}, baseline, (value) =>
      countBreach(job, state, name, value),
    )
    const points = pointsOf(worked, ({ counts }) => own(counts, name)).map((point) =>
      point.value === baseline.flagged?.value ? { ...point, isFlagged: true } : point,
    )
    return <Chart title={name} points={points} zone={job.timezone} range={range} />
  })
  const durations = pointsOf(worked, durationOf)
  if (job.by || !durations.some(({ value }) => value > 0)) return charts
  return [
    ...charts,
    <Chart
      title="Duration"
      points={durations}
      zone={job.timezone}
      spell={spellTook}
      ceiling={roundedUpDuration}
    />,
  ]
}
