import type { Zone } from "../calendar.ts"
import type { Finding } from "../finding.ts"
import { graphOf, type Node } from "../graph.ts"
import { isRetired } from "../handover/retired.ts"
import { own } from "../names.ts"
import type { AlertRules } from "../plan/alerts.ts"
import type { Subject } from "../plan/common.ts"
import type { Plan } from "../plan/plan.ts"

export type SubjectRef = Pick<Finding, "subjectKind" | "subject">

export function subjectKey({ subjectKind, subject }: SubjectRef): string {
  return `${subjectKind}:${subject}`
}

export function nodeOf({ subjectKind, subject }: SubjectRef): Node | undefined {
  return subjectKind === "job" || subjectKind === "dataset" ? { kind: subjectKind, name: subject } : undefined
}

/** Nearest first. */
export function upstreamOf(plan: Plan, ref: SubjectRef): SubjectRef[] {
  const node = nodeOf(ref)
  return (node ? graphOf(plan).upstream(node) : []).flatMap(({ kind, name }) =>
    kind === "reader" ? [] : { subjectKind: kind, subject: name },
  )
}

function entryOf(plan: Plan, { subjectKind, subject }: SubjectRef): (Subject & AlertRules) | undefined {
  if (subjectKind === "job") return own(plan.jobs, subject)
  return subjectKind === "dataset" ? own(plan.datasets, subject) : undefined
}

/** A job's or dataset's own settings. Every other subject has the project's. */
export function rulesOf(
  plan: Plan,
  ref: SubjectRef,
): AlertRules & { notify: readonly string[]; timezone: Zone } {
  return entryOf(plan, ref) ?? plan
}

/** What is retired has not recovered either. */
export function isRemoved(plan: Plan, ref: SubjectRef): boolean {
  const { subjectKind, subject } = ref
  if (subjectKind === "handover") return !own(plan.handovers, subject)
  return (
    nodeOf(ref) !== undefined && (entryOf(plan, ref) === undefined || isRetired(plan, subjectKind, subject))
  )
}

/** The subject under its present name, then under each earlier one. */
export function aliasesOf(plan: Plan, { subjectKind, subject }: SubjectRef): SubjectRef[] {
  const earlier = entryOf(plan, { subjectKind, subject })?.was ?? []
  return [subject, ...earlier].map((name) => ({ subjectKind, subject: name }))
}
