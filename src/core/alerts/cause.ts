import type { FindingCode } from "../finding.ts"
import type { Plan } from "../plan/plan.ts"
import { byCodePoint } from "../words.ts"
import type { Dossier, Incident } from "./incident.ts"
import { subjectKey, upstreamOf } from "./subject.ts"

/** Trouble that keeps good data from flowing on. */
const CAUSES: ReadonlySet<FindingCode> = new Set([
  ...(["missed", "failed", "unproven", "unsynced", "blocked", "lost", "overrunning", "not-final"] as const),
  ...(["stale", "empty", "unreadable", "shrunk", "stuck", "diverged", "no-producer", "unscheduled"] as const),
])

/** Trouble that a lack of good data explains. A job's own schedule, for one, does not depend on it. */
const EFFECTS: ReadonlySet<FindingCode> = new Set([
  ...(["failed", "unproven"] as const),
  ...(["stale", "empty", "unreadable", "shrunk", "stuck", "diverged", "broken-reference"] as const),
])

export interface Causes {
  /** The open incidents upstream that may explain this one, nearest first. */
  of(incident: Incident): readonly Incident[]
  /** The one among them that nothing else explains. */
  rootOf(incident: Incident): Incident | undefined
}

export function causesAmong(plan: Plan, dossiers: ReadonlyMap<string, Dossier>): Causes {
  const known = new Map<Incident, readonly Incident[]>()

  const of = (incident: Incident): readonly Incident[] => {
    const causes = known.get(incident) ?? search(incident)
    known.set(incident, causes)
    return causes
  }

  const search = (incident: Incident): Incident[] =>
    (EFFECTS.has(incident.code) ? upstreamOf(plan, incident) : [])
      .flatMap((ref) => dossiers.get(subjectKey(ref))?.incidents ?? [])
      .filter(({ code, closed }) => !closed && CAUSES.has(code))

  const rootOf = (incident: Incident): Incident | undefined => {
    const causes = of(incident)
    // In a loop, as when a job reads what it writes, each explains the other. All agree on one, and prefer a job.
    const root =
      causes.findLast((cause) => of(cause).length === 0) ??
      [incident, ...causes].sort((a, b) => byCodePoint(subjectKey(b), subjectKey(a)))[0]
    return root === incident ? undefined : root
  }

  return { of, rootOf }
}
