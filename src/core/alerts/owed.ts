import type { FindingCode } from "../finding.ts"
import type { MessageState } from "../message.ts"
import { own } from "../names.ts"
import type { Plan } from "../plan/plan.ts"
import { type Duration, HOUR, type Instant, MINUTE } from "../time.ts"
import type { Causes } from "./cause.ts"
import { type Incident, isStanding, type NoticeKind, type Telling, tellingTo } from "./incident.ts"
import { rulesOf } from "./subject.ts"

const RUN_FAILURES: ReadonlySet<FindingCode> = new Set(["failed", "unproven", "unsynced", "lost"])
/** Most failed deliveries succeed on a retry. */
const PATIENCE_WITH_CHANNELS: Duration = 5 * MINUTE
/** A job's notice names the data that it affects. Data that goes bad much later is news all the same. */
const SAME_EVENT: Duration = HOUR

export interface Circumstances {
  readonly plan: Plan
  readonly now: Instant
  readonly causes: Causes
  /** The state of the last message of a standing telling. */
  readonly stateOf: (telling: Telling) => MessageState | undefined
  /** How many incidents are open in each thread that has several. */
  readonly threads: ReadonlyMap<string, number>
}

/** A difference between how an incident stands and what a channel last heard of it. */
export interface Owed {
  readonly channel: string
  readonly kind: NoticeKind
  readonly incident: Incident
  readonly telling?: Telling
}

/** Compares states instead of following changes, so that whatever is held back now is still owed later. */
export function owedFor(incident: Incident, circumstances: Circumstances): Owed[] {
  const { plan, now } = circumstances
  if (incident.closed) {
    const isSettled = now >= incident.closed.settlesAt
    return awaitingClosure(plan, incident)
      .filter((telling) => isSettled || !telling.isUnstable)
      .map((telling) => ({ channel: telling.channel, kind: "closed", incident, telling }))
  }
  return [...new Set(rulesOf(plan, incident).notify)].flatMap((channel) => {
    const telling = tellingTo(channel, incident)
    if (telling && isStanding(telling)) {
      return isReminderDue(incident, telling, circumstances)
        ? { channel, kind: "reminder", incident, telling }
        : []
    }
    if (isHeldBack(incident, channel, circumstances)) return []
    return { channel, kind: telling ? "unstable" : "opened", incident, telling }
  })
}

export function awaitingClosure(plan: Plan, incident: Incident): Telling[] {
  return incident.tellings.filter((telling) => isStanding(telling) && own(plan.channels, telling.channel))
}

function isReminderDue(incident: Incident, telling: Telling, { plan, now, stateOf }: Circumstances): boolean {
  const { remindEvery } = rulesOf(plan, incident)
  return remindEvery !== undefined && now >= telling.last.at + remindEvery && stateOf(telling) !== "pending"
}

function isHeldBack(incident: Incident, channel: string, { plan, now, causes }: Circumstances): boolean {
  const { code, report, since } = incident
  if (code === "undelivered") return report.channel === channel || now < since + PATIENCE_WITH_CHANNELS
  if (RUN_FAILURES.has(code) && report.failuresInARow !== undefined) {
    return report.failuresInARow < (rulesOf(plan, incident).alertAfterFailures ?? 1)
  }
  return (
    incident.subjectKind === "dataset" &&
    causes.of(incident).some((cause) => covers(cause, incident, channel))
  )
}

function covers(cause: Incident, effect: Incident, channel: string): boolean {
  const telling = tellingTo(channel, cause)
  return telling !== undefined && isStanding(telling) && effect.changedAt < cause.changedAt + SAME_EVENT
}
