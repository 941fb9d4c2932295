import { spellMoment, type Zone } from "../../core/calendar.ts"
import type { Counts, Outcome } from "../../core/job/run.ts"
import { ago, type Instant, SECOND, spellDuration } from "../../core/time.ts"
import { figure } from "../../core/words.ts"
import type { RunView } from "../../watch/views.ts"
import { type Cell, table } from "./table.ts"
import type { Tone } from "./terminal.ts"

const TONES: Partial<Record<Outcome, Tone>> = { ok: "good", skipped: "quiet", running: "warning" }

export function outcomeCell(outcome: Outcome): Cell {
  return { text: outcome, tone: TONES[outcome] ?? "bad" }
}

export function countsText(counts: Counts): string {
  return Object.entries(counts)
    .map(([name, value]) => `${name} ${figure(value)}`)
    .join(", ")
}

/** "16 Oct 2026 06:00, 3 hours ago". */
export function momentText(time: string | null, zone: Zone, now: Instant): string {
  return time === null ? "never" : `${spellMoment(Date.parse(time), zone)}, ${ago(Date.parse(time), now)}`
}

function tookText({ durationMs }: RunView): string {
  if (durationMs === null) return ""
  return spellDuration(durationMs < SECOND ? durationMs : Math.round(durationMs / SECOND) * SECOND)
}

function remarks(run: RunView & { readonly repeat?: boolean }): string {
  const attempts = run.attempts > 1 && `${run.attempts} attempts`
  const period = run.period && `${run.period.id} ${run.period.state}`
  const cursor = run.cursor?.value && `cursor ${run.cursor.value}`
  return [
    countsText(run.counts),
    run.reason,
    run.resumed && "sync only",
    run.repeat && "repeat",
    attempts,
    period,
    cursor,
  ]
    .filter(Boolean)
    .join(" · ")
}

export function runLines(runs: readonly RunView[], zone: Zone, indent = ""): string[] {
  const rows = runs.map((run): Cell[] => [
    spellMoment(Date.parse(run.startedAt), zone),
    outcomeCell(run.outcome),
    { text: tookText(run), right: true },
    run.trigger,
    { text: run.id, tone: "quiet" },
    remarks(run),
  ])
  return table(rows, { indent, head: ["Started", "Outcome", { text: "Took", right: true }, "By", "Run", ""] })
}

/** All that is on record of one run, but its output. */
export function runDetails(run: RunView, zone: Zone, now: Instant): string[] {
  const starter = [run.trigger, run.user && `as ${run.user}`, run.host && `on ${run.host}`]
    .filter(Boolean)
    .join(" ")
  return labelled([
    ["Run", `${run.id} of ${run.job}`],
    ["Outcome", outcomeCell(run.outcome)],
    ["Started", `${momentText(run.startedAt, zone, now)}, by ${starter}`],
    ["Took", tookText(run)],
    ["Details", remarks(run)],
    ...run.notes.map((note): [string, Cell] => ["Note", note]),
  ])
}

/** Label and value pairs, without those that have no value. */
export function labelled(
  pairs: readonly (readonly [string, Cell | null | undefined])[],
  indent = "",
): string[] {
  return table(
    pairs.flatMap(([label, value]) => (value ? [[{ text: label, tone: "quiet" as const }, value]] : [])),
    { indent },
  )
}
