import { dayOf, spellDay, spellMoment } from "../calendar.ts"
import type { Finding } from "../finding.ts"
import type { Outcome } from "../job/run.ts"
import type { JobState } from "../job/state.ts"
import type { NewMessage } from "../message.ts"
import type { Plan } from "../plan/plan.ts"
import { ago, type Instant, isoTime } from "../time.ts"
import { byCodePoint, counted, figure, shortened } from "../words.ts"

/** With these, the longest digest stays below a message's limit. */
const MOST_FINDINGS = 200
const MOST_JOBS = 2500
const LONGEST_LINE = 300

export type Tally = Partial<Record<Outcome, number>>

export interface DigestInput {
  readonly slot: Instant
  /** The start of the time that `tallies` cover. */
  readonly since: Instant
  readonly findings: readonly Finding[]
  /** Both by job. */
  readonly states: ReadonlyMap<string, JobState>
  readonly tallies: ReadonlyMap<string, Tally>
}

/** Lists every job, also those that did nothing or found nothing, so that silence has one meaning. */
export function digestMessages(plan: Plan, input: DigestInput, now: Instant): NewMessage[] {
  const { slot, since, findings, states, tallies } = input
  const jobs = Object.keys(plan.jobs).sort(byCodePoint)
  const verdict = findings.length > 0 ? counted(findings.length, "finding") : "all is well"
  const body = [
    ...section("Findings:", MOST_FINDINGS, findings, ({ subject, code, withAges, sentence }) => {
      return `${subject} (${code}): ${withAges ?? sentence}`
    }),
    ...section(
      `Runs since ${spellMoment(since, plan.timezone)} ${plan.timezone}:`,
      MOST_JOBS,
      jobs,
      (job) => {
        return `${job}: ${runsInWords(tallies.get(job) ?? {})}. ${lastRunInWords(states.get(job) ?? {}, now)}`
      },
    ),
  ].join("\n\n")
  return (plan.digest?.notify ?? plan.notify).map((channel) => ({
    channel,
    id: `digest-${plan.project}-${isoTime(slot)}`,
    kind: "notice",
    body: body || "There are no jobs.",
    details: {
      title: `${plan.project} digest, ${spellDay(dayOf(slot, plan.timezone))}: ${verdict}`,
      severity: "info",
    },
  }))
}

function section<Item>(
  heading: string,
  most: number,
  items: readonly Item[],
  lineOf: (item: Item) => string,
): string[] {
  const lines = items.slice(0, most).map((item) => shortened(lineOf(item), LONGEST_LINE))
  if (items.length > most) lines.push(`And ${figure(items.length - most)} more.`)
  return lines.length > 0 ? [[heading, ...lines].join("\n  ")] : []
}

function runsInWords(tally: Tally): string {
  return (
    Object.entries(tally)
      .map(([outcome, runs]) => `${figure(runs)} ${outcome}`)
      .join(", ") || "no runs"
  )
}

function lastRunInWords({ last, recentStarts }: JobState, now: Instant): string {
  if (!last) return recentStarts?.length ? "No work has finished yet." : "It has never run."
  const counts = Object.entries(last.counts).map(([name, value]) => `${name} ${figure(value)}`)
  return `Last ${last.outcome} ${ago(last.startedAt, now)}${counts.length > 0 ? `: ${counts.join(", ")}` : ""}.`
}
