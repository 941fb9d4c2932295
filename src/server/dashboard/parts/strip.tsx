import { spellMoment, type Zone } from "../../../core/calendar.ts"
import { groupBy } from "../../../core/group.ts"
import type { Counts } from "../../../core/job/run.ts"
import { type Mark, type MarkKind, stripOf } from "../../../core/job/strip.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import { counted, figure, shortened } from "../../../core/words.ts"
import { rowsHistory } from "../../../measure/states.ts"
import type { Sql } from "../../../store/port.ts"
import { recentRuns } from "../../../store/runs.ts"
import type { Survey } from "../../../watch/survey.ts"
import { runPath } from "../links.ts"
import { findingsOn } from "../standing.ts"
import { type JSX, useFrame } from "./frame.ts"

/** A shorter history is padded to this, so that strips line up. */
export const STRIP_LENGTH = 32
/** Several runs may share a slot, so more are read than there are marks. */
const RUNS_READ = 96

const WORDS: Readonly<Record<MarkKind, string>> = {
  ok: "ok",
  nothing: "found nothing",
  mended: "ok after a failure",
  skipped: "skipped",
  held: "blocked or unsynced",
  failed: "failed",
  missed: "never came",
  running: "running",
  due: "due",
}
const IN_LEGEND: readonly MarkKind[] = ["ok", "nothing", "mended", "skipped", "held", "failed", "missed"]

export async function marksOf(store: Sql, survey: Survey, job: JobPlan, most: number): Promise<Mark[]> {
  const runs = await recentRuns(store, job.name, RUNS_READ)
  const watchedSince = survey.jobs.get(job.name)?.watched?.since ?? survey.now
  const changes = await Promise.all(
    (job.by ? job.produces : []).map((name) => rowsHistory.recent(store, RUNS_READ, name)),
  )
  const record = {
    runs,
    changes: changes.flat().flatMap(({ at, body }) => (body.runId ? [] : at)),
    watchedSince,
    // A slot whose run has been pruned was not missed.
    hasOlderRuns: runs.length === RUNS_READ || watchedSince < survey.now - survey.plan.retention,
    isMissed: findingsOn(survey, "job", job.name).some(({ code }) => code === "missed"),
  }
  return stripOf(job, record, survey.now, most)
}

export function countsText(counts: Counts): string {
  return Object.entries(counts)
    .map(([name, value]) => `${figure(value)} ${name}`)
    .join(", ")
}

function tipOf({ kind, at, run, runs }: Mark, zone: Zone): string {
  const word = run && (kind === "held" || kind === "failed") ? run.outcome : WORDS[kind]
  const details = [
    run && countsText(run.counts),
    shortened(run?.reason ?? "", 120),
    runs > 1 && counted(runs, "run"),
  ]
  return [`${spellMoment(run?.startedAt ?? at, zone)} · ${word}`, ...details].filter(Boolean).join("\n")
}

/** Each kind of mark has its own shape as well as its colour. */
export function Strip({ marks, zone }: { marks: readonly Mark[]; zone: Zone }): JSX.Element {
  const { isSnapshot } = useFrame()
  const tally = [...groupBy(marks, ({ kind }) => WORDS[kind])].map(([word, all]) => `${all.length} ${word}`)
  return (
    <div class="strip" role="img" aria-label={`Recent slots: ${tally.join(", ") || "none yet"}`}>
      {Array.from({ length: Math.max(0, STRIP_LENGTH - marks.length) }, () => (
        <i class="mark" />
      ))}
      {marks.map((mark) => (
        <i
          class={`mark ${mark.kind}`}
          data-tip={tipOf(mark, zone)}
          data-href={mark.run && !isSnapshot ? runPath(mark.run.id) : undefined}
        />
      ))}
    </div>
  )
}

export function StripLegend(): JSX.Element {
  return (
    <ul class="legend">
      {IN_LEGEND.map((kind) => (
        <li>
          <i class={`mark ${kind}`} />
          {WORDS[kind]}
        </li>
      ))}
    </ul>
  )
}
