import type { Finding, FindingCode } from "../finding.ts"
import { groupBy } from "../group.ts"
import type { Plan } from "../plan/plan.ts"
import type { Instant } from "../time.ts"
import { causesAmong } from "./cause.ts"
import { activeMute, type Dossier, type Incident } from "./incident.ts"
import { bundle, type Notice, type Pace, tellingAfter } from "./notices.ts"
import { awaitingClosure, type Circumstances, type Owed, owedFor } from "./owed.ts"
import { underPresentNames } from "./rename.ts"
import { aliasesOf, type SubjectRef, subjectKey, upstreamOf } from "./subject.ts"
import { track } from "./track.ts"

/** A subject that was looked at, for some codes or for all. */
export interface Scope extends SubjectRef {
  readonly codes?: readonly FindingCode[]
}

export interface Survey {
  readonly findings: readonly Finding[]
  /** What the findings cover. Default: everything. */
  readonly only?: readonly Scope[]
  /** When the survey began. */
  readonly asOf: Instant
}

export interface AlertState extends Pick<Circumstances, "stateOf" | "threads"> {
  /** By subject key; at least those that `dossiersNeeded` names. */
  readonly dossiers: ReadonlyMap<string, Dossier>
  /** By channel. */
  readonly paces: ReadonlyMap<string, Pace>
}

export interface Review {
  /** The same dossiers as they now stand. */
  readonly dossiers: ReadonlyMap<string, Dossier>
  /** The keys of the dossiers that are new, different or gone. */
  readonly changed: readonly string[]
  readonly changedPaces: ReadonlyMap<string, Pace>
  /** Incidents that are over and owe nobody a word. They have left their dossiers. */
  readonly finished: readonly Incident[]
  readonly notices: readonly Notice[]
}

/** The keys of the dossiers that a review must be given, or nothing when it needs them all. */
export function dossiersNeeded(
  plan: Plan,
  { only, findings }: Survey,
  paces: AlertState["paces"],
  now: Instant,
): string[] | undefined {
  if (!only || isHoldOver(paces, now)) return undefined
  const refs = [...only, ...findings.flatMap((finding) => upstreamOf(plan, finding))]
  return [...new Set(refs.flatMap((ref) => aliasesOf(plan, ref)).map(subjectKey))]
}

/** What a storm held back is told by whoever comes next, because its own job may not run again for days. */
function isHoldOver(paces: AlertState["paces"], now: Instant): boolean {
  return [...paces.values()].some(({ holdsUntil }) => holdsUntil !== undefined && now >= holdsUntil)
}

/** The whole of alerting: findings open and close incidents, and each channel is brought up to date with them. */
export function review(plan: Plan, state: AlertState, survey: Survey, now: Instant): Review {
  const dossiers = underPresentNames(plan, state.dossiers)
  const surveyed = applySurvey(plan, dossiers, survey, now)
  const isPartial = survey.only !== undefined && !isHoldOver(state.paces, now)
  const keys = isPartial ? surveyed : [...dossiers.keys()]
  const circumstances = { ...state, plan, now, causes: causesAmong(plan, dossiers) }
  const owed = keys
    .flatMap((key) => dossiers.get(key) ?? [])
    .filter((dossier) => !activeMute(dossier, now))
    .flatMap(({ incidents }) => incidents.flatMap((incident) => owedFor(incident, circumstances)))
  const { notices, changedPaces } = bundleAll(owed, state.paces, isPartial, circumstances)
  recordNotices(dossiers, notices, now)
  const finished = keys.flatMap((key) => tidy(plan, dossiers, key, now))
  const changed = [...new Set([...state.dossiers.keys(), ...dossiers.keys()])].filter(
    (key) => !isSame(state.dossiers.get(key), dossiers.get(key)),
  )
  return { dossiers, changed, changedPaces, finished, notices }
}

/** Returns the keys of the dossiers that the survey covers. */
function applySurvey(plan: Plan, dossiers: Map<string, Dossier>, survey: Survey, now: Instant): string[] {
  const found = groupBy(survey.findings, subjectKey)
  const everything = (): Scope[] => [...dossiers.values(), ...survey.findings]
  const scopes = new Map((survey.only ?? everything()).map((scope) => [subjectKey(scope), scope]))
  for (const [key, { subjectKind, subject, codes }] of scopes) {
    const dossier = dossiers.get(key) ?? { subjectKind, subject, incidents: [] }
    const look = { plan, findings: found.get(key) ?? [], codes, asOf: survey.asOf, now }
    dossiers.set(key, { ...dossier, incidents: track(dossier.incidents, look) })
  }
  return [...scopes.keys()]
}

function bundleAll(
  owed: readonly Owed[],
  paces: AlertState["paces"],
  isPartial: boolean,
  circumstances: Circumstances,
): Pick<Review, "notices" | "changedPaces"> {
  const byChannel = groupBy(owed, ({ channel }) => channel)
  const changedPaces = new Map<string, Pace>()
  const notices = [...new Set([...byChannel.keys(), ...paces.keys()])].flatMap((channel) => {
    const before = paces.get(channel)
    const { notices, pace } = bundle(byChannel.get(channel) ?? [], before, circumstances)
    // A review of a few subjects cannot tell that no other is waiting.
    const holdsUntil = pace.holdsUntil ?? (isPartial ? before?.holdsUntil : undefined)
    if (notices.length > 0 || holdsUntil !== before?.holdsUntil)
      changedPaces.set(channel, { ...pace, holdsUntil })
    return notices
  })
  return { notices, changedPaces }
}

function recordNotices(dossiers: Map<string, Dossier>, notices: readonly Notice[], now: Instant): void {
  for (const notice of notices) {
    for (const item of notice.items) {
      const key = subjectKey(item.incident)
      const dossier = dossiers.get(key)
      const withTelling = (incident: Incident): Incident => {
        if (incident.id !== item.incident.id) return incident
        const others = incident.tellings.filter(({ channel }) => channel !== item.channel)
        return { ...incident, tellings: [...others, tellingAfter(notice, item, now)] }
      }
      if (dossier) dossiers.set(key, { ...dossier, incidents: dossier.incidents.map(withTelling) })
    }
  }
}

/** Takes the finished incidents and a spent mute out of a dossier, and returns those incidents. */
function tidy(plan: Plan, dossiers: Map<string, Dossier>, key: string, now: Instant): Incident[] {
  const dossier = dossiers.get(key)
  if (!dossier) return []
  const finished = dossier.incidents.filter(
    (incident) =>
      incident.closed && now >= incident.closed.settlesAt && awaitingClosure(plan, incident).length === 0,
  )
  const incidents = dossier.incidents.filter((incident) => !finished.includes(incident))
  const mute = activeMute(dossier, now)
  if (incidents.length > 0 || mute) dossiers.set(key, { ...dossier, incidents, mute })
  else dossiers.delete(key)
  return finished
}

function isSame(before: Dossier | undefined, after: Dossier | undefined): boolean {
  if (!before || !after) return false
  return (
    before.mute === after.mute &&
    before.incidents.length === after.incidents.length &&
    before.incidents.every((incident, index) => incident === after.incidents[index])
  )
}
