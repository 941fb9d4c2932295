import { spellMoment } from "../calendar.ts"
import type { Finding, FindingCode } from "../finding.ts"
import { graphOf } from "../graph.ts"
import type { Output } from "../job/run.ts"
import type { NewMessage, Severity } from "../message.ts"
import type { Plan } from "../plan/plan.ts"
import { ago, type Instant, isoTime, roughly } from "../time.ts"
import { counted, figure, listed, shortened } from "../words.ts"
import { conditionKey, type Dossier, type Incident } from "./incident.ts"
import { endsThread, type Notice, PACE_WINDOW } from "./notices.ts"
import { nodeOf, rulesOf, subjectKey } from "./subject.ts"
import { joinSentences } from "./track.ts"

const MOST_DESCRIBED = 10
const MOST_LISTED = 50
const MOST_NAMED = 8
const OUTPUT_LINES = 10
const LONGEST_LINE = 200

/** Weak spots in the set-up. Nothing has gone wrong yet. */
const WARNINGS: ReadonlySet<FindingCode> = new Set([
  "single-person",
  "unscheduled",
  "no-producer",
  "zone-mismatch",
  "noisy-output",
])

export interface Background {
  readonly plan: Plan
  readonly now: Instant
  /** Both by subject key. */
  readonly dossiers: ReadonlyMap<string, Dossier>
  readonly findings: ReadonlyMap<string, readonly Finding[]>
}

/** The run whose last lines belong in the notice. */
export function runBehind({ kind, items, isSummary, isFirstWord }: Notice): string | undefined {
  if (isSummary || (kind === "closed" && !isFirstWord)) return undefined
  return items.find(({ incident }) => incident.report.runId)?.incident.report.runId
}

export function compose(notice: Notice, background: Background, output?: Output): NewMessage {
  const incidents = notice.items.map(({ incident }) => incident)
  const paragraphs = [
    ...(notice.isSummary || incidents.length > MOST_DESCRIBED
      ? [inBrief(incidents)]
      : incidents.map((incident) => inFull(incident, notice, background))),
    notice.cause && `The likely cause is upstream. ${headOf(notice.cause)}: ${notice.cause.report.sentence}`,
    notice.kind === "closed" ? stillOpen(incidents, background) : affected(incidents, background.plan),
    output && lastLines(output),
    notice.isLast && `There are many notices. Further ones wait for up to ${roughly(PACE_WINDOW)}.`,
    nextStep(notice),
  ]
  return {
    channel: notice.channel,
    id: notice.id,
    kind: "notice",
    body: paragraphs.filter(Boolean).join("\n\n"),
    details: {
      title: titleOf(notice, background),
      severity: severityOf(notice),
      incident: notice.thread,
      recovery: endsThread(notice),
      facts: {
        project: background.plan.project,
        notice: notice.kind,
        incidents: incidents.slice(0, MOST_LISTED).map(factsOf),
      },
    },
  }
}

function titleOf(notice: Notice, background: Background): string {
  const [{ incident }, ...others] = notice.items
  if (notice.isSummary) return `${background.plan.project}: ${counted(notice.items.length, "new finding")}`
  const more = others.length > 0 ? ` (and ${figure(others.length)} more)` : ""
  return `${incident.subject}: ${stateInWords(incident, notice, background)}${more}`
}

function stateInWords(incident: Incident, { kind, isFirstWord }: Notice, background: Background): string {
  const { code, closed } = incident
  if (!closed)
    return kind === "reminder" ? `still ${code}` : kind === "unstable" ? `unstable, ${code} again` : code
  if (closed.as === "recovered" && openOn(incident, background).length > 0) return `no longer ${code}`
  return isFirstWord ? `${code}, then ${closed.as}` : closed.as
}

function severityOf({ kind, items }: Notice): Severity {
  if (kind === "closed") return "info"
  return items.every(({ incident }) => WARNINGS.has(incident.code)) ? "warning" : "error"
}

function headOf({ subject, code }: Incident): string {
  return `${subject} (${code})`
}

function inBrief(incidents: readonly Incident[]): string {
  const lines = incidents.slice(0, MOST_LISTED).map((incident) => {
    const text = `${incident.closed ? `${incident.closed.as}. It was: ` : ""}${incident.report.sentence}`
    return shortened(`${headOf(incident)}: ${text}`, LONGEST_LINE)
  })
  const more = incidents.length - lines.length
  return [...lines, ...(more > 0 ? [`And ${figure(more)} more.`] : [])].join("\n")
}

function inFull(incident: Incident, notice: Notice, background: Background): string {
  const { closed, report, relapses, since, changedAt, openedAt } = incident
  const { timezone } = rulesOf(background.plan, incident)
  const moment = (instant: Instant): string => `${spellMoment(instant, timezone)} ${timezone}`
  const lines = closed
    ? [
        `${headOf(incident)}: ${closed.as === "removed" ? "removed from the config" : "over"} on ${moment(changedAt)}.`,
        `It began on ${moment(since)} and lasted ${roughly(changedAt - since)}: ${report.sentence}`,
      ]
    : [
        `${headOf(incident)}: ${sentenceNow(incident, background)}`,
        `Since ${moment(since)} (${ago(since, background.now)}).`,
      ]
  if (relapses > 0) lines.push(`It has come back ${counted(relapses, "time")} since ${moment(openedAt)}.`)
  if (notice.kind === "unstable")
    lines.push("You will hear of its recovery once it has stayed well for a while.")
  return lines.join("\n")
}

function sentenceNow(incident: Incident, { findings }: Background): string {
  const sentences = (findings.get(subjectKey(incident)) ?? [])
    .filter((finding) => conditionKey(finding) === conditionKey(incident))
    .map(({ withAges, sentence }) => withAges ?? sentence)
  return joinSentences(sentences) || incident.report.sentence
}

function openOn(incident: Incident, { dossiers }: Background): Incident[] {
  return dossiers.get(subjectKey(incident))?.incidents.filter(({ closed }) => !closed) ?? []
}

function stillOpen(incidents: readonly Incident[], background: Background): string | undefined {
  const open = [...new Set(incidents.flatMap((incident) => openOn(incident, background)))]
  return open.length > 0 ? `Still open: ${listed(open.map(headOf), MOST_NAMED)}.` : undefined
}

function affected(incidents: readonly Incident[], plan: Plan): string | undefined {
  const nodes = incidents
    .slice(0, MOST_LISTED)
    .flatMap((incident) => nodeOf(incident) ?? [])
    .flatMap((node) => graphOf(plan).downstream(node))
  const sentences = Object.entries({
    dataset: "Data affected",
    job: "Jobs affected",
    reader: "Read by",
  }).flatMap(([wanted, label]) => {
    const names = [...new Set(nodes.filter(({ kind }) => kind === wanted).map(({ name }) => name))]
    return names.length > 0 ? `${label}: ${listed(names, MOST_NAMED)}.` : []
  })
  return sentences.join("\n")
}

function lastLines({ head, tail }: Output): string | undefined {
  const lines = (tail || head)
    .replace(/\p{Cc}\[[\d;?]*[a-z]/giu, "") // Colours.
    .split(/[\r\n]+/)
    .map((line) => line.replace(/\p{Cc}/gu, " ").trimEnd())
    .filter(Boolean)
    .slice(-OUTPUT_LINES)
  return lines.length > 0
    ? ["Last output:", ...lines.map((line) => shortened(line, LONGEST_LINE))].join("\n  ")
    : undefined
}

function nextStep({ kind, items: [{ incident }], cause, isSummary }: Notice): string | undefined {
  if (kind === "closed") return undefined
  return `Next: ${isSummary ? 'Run "stopgap status" to see them all.' : (cause ?? incident).report.next}`
}

function factsOf({ id, code, subjectKind, subject, report, since, closed, changedAt }: Incident): object {
  return {
    id,
    code,
    subjectKind,
    subject,
    sentence: report.sentence,
    state: closed?.as ?? "open",
    since: isoTime(since),
    closedAt: isoTime(closed && changedAt),
  }
}
