import type { Finding, FindingCode } from "../finding.ts"
import { groupBy } from "../group.ts"
import { shortHash } from "../hash.ts"
import { own } from "../names.ts"
import type { Plan } from "../plan/plan.ts"
import { scheduleOf } from "../schedule/slots.ts"
import { type Duration, HOUR, type Instant, MINUTE } from "../time.ts"
import { shortened } from "../words.ts"
import { conditionKey, type Incident, type Report } from "./incident.ts"
import { isRemoved, type SubjectRef, subjectKey } from "./subject.ts"

const SHORTEST_SETTLING: Duration = 30 * MINUTE
/** What happens less often than this cannot flood anyone. */
const SLOWEST_FLAP: Duration = 3 * HOUR
const LONGEST_SENTENCE = 2000

/** One look at a subject. */
export interface Look {
  readonly plan: Plan
  readonly findings: readonly Finding[]
  /** The codes that were looked for. Default: all. */
  readonly codes?: readonly FindingCode[]
  /** When the look began. */
  readonly asOf: Instant
  readonly now: Instant
}

type Findings = readonly [Finding, ...Finding[]]

/** A subject's incidents after a look at it. An incident that has not changed stays the same object. */
export function track(incidents: readonly Incident[], look: Look): Incident[] {
  const found = groupBy(look.findings, conditionKey)
  const unclaimed = new Map(found)
  const tracked = incidents.map((incident) => {
    if (incident.closed && look.now >= incident.closed.settlesAt) return incident
    const findings = found.get(conditionKey(incident))
    unclaimed.delete(conditionKey(incident))
    // Another process has seen it open or close since this look began, and so knows better.
    if (look.asOf < incident.changedAt && incident.changedAt <= look.now) return incident
    if (findings && incident.closed && isOfSameRun(incident, findings)) return incident
    if (findings) return incident.closed ? relapsed(incident, findings, look) : refreshed(incident, findings)
    return incident.closed || look.codes?.includes(incident.code) === false
      ? incident
      : closed(incident, look)
  })
  return [...tracked, ...Array.from(unclaimed.values(), (findings) => opened(findings, look))]
}

/** A run that has been recovered from cannot fail again. */
function isOfSameRun({ report }: Incident, [{ facts }]: Findings): boolean {
  return report.runId !== undefined && report.runId === facts?.runId
}

function opened(findings: Findings, { plan, now }: Look): Incident {
  const [{ subjectKind, subject, code, variant, since = now }] = findings
  return {
    id: shortHash(`${plan.project} ${subjectKey(findings[0])} ${conditionKey(findings[0])} ${now}`),
    subjectKind,
    subject,
    code,
    variant,
    report: reportOf(findings),
    openedAt: now,
    changedAt: now,
    since,
    relapses: 0,
    tellings: [],
  }
}

function refreshed(incident: Incident, findings: Findings): Incident {
  const report = reportOf(findings)
  return JSON.stringify(report) === JSON.stringify(incident.report) ? incident : { ...incident, report }
}

function relapsed(incident: Incident, findings: Findings, { now }: Look): Incident {
  return {
    ...incident,
    report: reportOf(findings),
    changedAt: now,
    since: findings[0].since ?? now,
    relapses: incident.relapses + 1,
    closed: undefined,
  }
}

function closed(incident: Incident, { plan, now }: Look): Incident {
  return {
    ...incident,
    changedAt: now,
    closed: isRemoved(plan, incident)
      ? { as: "removed", settlesAt: now }
      : { as: "recovered", settlesAt: now + settlingTime(plan, incident, now) },
  }
}

/** Long enough for the subject to be run or read twice more. */
function settlingTime(plan: Plan, ref: SubjectRef, now: Instant): Duration {
  const cadence = cadenceOf(plan, ref, now) ?? 0
  return Math.max(SHORTEST_SETTLING, cadence <= SLOWEST_FLAP ? 2 * cadence : 0)
}

function cadenceOf(plan: Plan, { subjectKind, subject }: SubjectRef, now: Instant): Duration | undefined {
  if (subjectKind === "dataset") return own(plan.datasets, subject)?.checkEvery
  const job = subjectKind === "job" ? own(plan.jobs, subject) : undefined
  const slot = job && scheduleOf(job).next(now)
  const following = job && slot && scheduleOf(job).next(slot)
  return slot && following && following - slot
}

function reportOf(findings: Findings): Report {
  const [{ next, facts: { runId, failuresInARow, channel } = {} }] = findings
  return {
    sentence: joinSentences(findings.map(({ sentence }) => sentence)),
    next,
    runId: typeof runId === "string" ? runId : undefined,
    failuresInARow: typeof failuresInARow === "number" ? failuresInARow : undefined,
    channel: typeof channel === "string" ? channel : undefined,
  }
}

/** Two findings of one condition, such as two swollen counts, are one incident. */
export function joinSentences(sentences: readonly string[]): string {
  return shortened(sentences.join(" "), LONGEST_SENTENCE)
}
