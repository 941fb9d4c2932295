// How things are ranked and coloured. Whether anything is wrong is decided by the findings alone.

import { subjectKey } from "../../core/alerts/subject.ts"
import type { Finding, FindingCode, SubjectKind } from "../../core/finding.ts"
import { groupBy } from "../../core/group.ts"
import type { Survey } from "../../watch/survey.ts"

export type Tone = "bad" | "warn" | "busy" | "good" | "quiet"

/** A risk or an oddity. Any other finding means that work is not being done, or that data is wrong. */
const CAUTIONS: ReadonlySet<FindingCode> = new Set([
  "single-person",
  "no-producer",
  "unscheduled",
  "noisy-output",
  "zone-mismatch",
  "overrunning",
  "not-final",
  "swollen",
  "shrunk",
  "stuck",
  "schema-changed",
])

export function toneOf(code: FindingCode): Tone {
  return CAUTIONS.has(code) ? "warn" : "bad"
}

/** 0 for the gravest. */
function rankOf(finding: Finding | undefined): number {
  return finding ? Number(CAUTIONS.has(finding.code)) : 2
}

/** Each subject's findings stay together, behind its gravest. */
export function gravestFirst(findings: readonly Finding[]): Finding[] {
  const ranked = findings.toSorted((a, b) => rankOf(a) - rankOf(b))
  return [...groupBy(ranked, subjectKey).values()].flat()
}

const indexes = new WeakMap<Survey, Map<string, Finding[]>>()

/** The gravest first. */
export function findingsOn(survey: Survey, subjectKind: SubjectKind, subject: string): readonly Finding[] {
  const index = indexes.get(survey) ?? groupBy(gravestFirst(survey.findings), subjectKey)
  indexes.set(survey, index)
  return index.get(subjectKey({ subjectKind, subject })) ?? []
}

/** Those with findings first; otherwise as the config lists them. */
export function troubledFirst<Subject extends { readonly name: string }>(
  survey: Survey,
  kind: SubjectKind,
  subjects: readonly Subject[],
): Subject[] {
  const rank = ({ name }: Subject): number => rankOf(findingsOn(survey, kind, name)[0])
  return subjects.toSorted((a, b) => rank(a) - rank(b))
}
