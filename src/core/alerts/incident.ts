import type { FindingCode } from "../finding.ts"
import type { Instant } from "../time.ts"
import type { SubjectRef } from "./subject.ts"

export type NoticeKind = "opened" | "unstable" | "reminder" | "closed"

/** A notice that is in the outbox. Whether it has been told is the state of its message, and is not copied here. */
export interface QueuedNotice {
  readonly id: string
  readonly kind: NoticeKind
  readonly at: Instant
}

/** What one channel has been sent about one incident. */
export interface Telling {
  readonly channel: string
  /** The id of the notice that raised it. Incidents that were raised together share it. */
  readonly thread: string
  readonly isUnstable: boolean
  readonly last: QueuedNotice
  /** The newest few before `last`, oldest first. */
  readonly earlier: readonly QueuedNotice[]
}

/** What its findings last said. */
export interface Report {
  readonly sentence: string
  readonly next: string
  readonly runId?: string
  readonly failuresInARow?: number
  /** The channel that an `undelivered` is about. */
  readonly channel?: string
}

/** One opening of a code on a subject. Text and time play no part in telling incidents apart. */
export interface Incident extends SubjectRef {
  readonly id: string
  readonly code: FindingCode
  readonly variant?: string
  readonly report: Report
  /** When it was first seen, and when it last opened or closed. */
  readonly openedAt: Instant
  readonly changedAt: Instant
  /** When the trouble began, or last came back. */
  readonly since: Instant
  readonly relapses: number
  /** Trouble that returns before `settlesAt` is a relapse of this incident, not a new one. */
  readonly closed?: { readonly as: "recovered" | "removed"; readonly settlesAt: Instant }
  readonly tellings: readonly Telling[]
}

export interface Mute {
  readonly since: Instant
  readonly until: Instant
  readonly by?: string
}

/** All the alert state of one subject. A subject that has none has no dossier. */
export interface Dossier extends SubjectRef {
  readonly incidents: readonly Incident[]
  readonly mute?: Mute
}

export function activeMute({ mute }: Dossier, now: Instant): Mute | undefined {
  return mute && now < mute.until ? mute : undefined
}

export function tellingTo(channel: string, incident: Incident): Telling | undefined {
  return incident.tellings.find((telling) => telling.channel === channel)
}

/** Whether the last word to its channel was that something is wrong. */
export function isStanding(telling: Telling): boolean {
  return telling.last.kind !== "closed"
}

export function conditionKey({ code, variant }: Pick<Incident, "code" | "variant">): string {
  return `${code}:${variant ?? ""}`
}
