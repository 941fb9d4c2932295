import type { Instant } from "./time.ts"
import { byCodePoint } from "./words.ts"

export const FINDING_CODES = {
  job: [
    "missed",
    "failed",
    "unproven",
    "unsynced",
    "blocked",
    "lost",
    "overrunning",
    "not-final",
    "noisy-output",
    "swollen",
    "shrunk",
    "zone-mismatch",
    "single-person",
  ],
  dataset: [
    "stale",
    "empty",
    "undated",
    "future-dated",
    "unreadable",
    "swollen",
    "shrunk",
    "stuck",
    "diverged",
    "broken-reference",
    "schema-changed",
    "no-producer",
    "unscheduled",
  ],
  handover: ["id-missing", "id-ambiguous", "id-reopened", "history-lost", "still-in-use", "unreadable"],
  stopgap: ["config-invalid", "undelivered", "unwatched"],
} as const

export type SubjectKind = keyof typeof FINDING_CODES
export type FindingCode<Kind extends SubjectKind = SubjectKind> = (typeof FINDING_CODES)[Kind][number]

/** What a rule has to say, before it is pinned to a subject. */
export interface Concern<Kind extends SubjectKind = SubjectKind> {
  readonly code: FindingCode<Kind>
  /** The same bytes for the same state: it may hold dates, but no ages or clock times. */
  readonly sentence: string
  /** The sentence for people, where ages or clock times make it clearer. */
  readonly withAges?: string
  readonly next: string
  readonly since?: Instant
  /** Makes a new incident of the same code on the same subject, such as `blocked` under another version. */
  readonly variant?: string
  readonly facts?: Readonly<Record<string, unknown>>
}

export interface Finding extends Concern {
  readonly subjectKind: SubjectKind
  readonly subject: string
}

export function about<Kind extends SubjectKind>(
  subjectKind: Kind,
  subject: string,
  concerns: readonly (Concern<Kind> | undefined)[],
): Finding[] {
  return concerns
    .filter((concern) => concern !== undefined)
    .map((concern) => ({ subjectKind, subject, ...concern }))
}

export function sortFindings(findings: readonly Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) =>
      byCodePoint(a.subjectKind, b.subjectKind) ||
      byCodePoint(a.subject, b.subject) ||
      byCodePoint(a.code, b.code) ||
      byCodePoint(a.sentence, b.sentence),
  )
}
