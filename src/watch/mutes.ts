import { activeMute, type Mute } from "../core/alerts/incident.ts"
import { underPresentNames } from "../core/alerts/rename.ts"
import { aliasesOf, type SubjectRef, subjectKey } from "../core/alerts/subject.ts"
import { UnknownName } from "../core/names.ts"
import type { Duration } from "../core/time.ts"
import { byCodePoint } from "../core/words.ts"
import { jobStates, withRememberedJobs } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { dossiers, lockAlerts } from "../store/alerts.ts"

export interface MutedSubject extends SubjectRef, Mute {}

/** Holds back the notices of whatever has this name. Findings and incidents go on as before. */
export async function mute(project: Project, name: string, length: Duration, by?: string): Promise<Mute> {
  const since = project.clock()
  const muted = { since, until: since + length, by }
  await replaceMutes(project, await subjectsNamed(project, name), muted)
  return muted
}

/** Resolves to whether it was muted. The next sweep tells whatever is owed. */
export async function unmute(project: Project, name: string): Promise<boolean> {
  const wasMuted = (await listMutes(project)).some(({ subject }) => subject === name)
  await replaceMutes(project, await subjectsNamed(project, name), undefined)
  return wasMuted
}

export async function listMutes({ plan, store, clock }: Project): Promise<MutedSubject[]> {
  return [...underPresentNames(plan, await dossiers.all(store)).values()]
    .flatMap((dossier) => {
      const muted = activeMute(dossier, clock())
      return muted ? { subjectKind: dossier.subjectKind, subject: dossier.subject, ...muted } : []
    })
    .sort((a, b) => byCodePoint(a.subject, b.subject))
}

/** A job and a dataset may share a name. Any other subject can be named once it has an incident. */
async function subjectsNamed({ plan, store }: Project, name: string): Promise<SubjectRef[]> {
  const { jobs, datasets } = withRememberedJobs(plan, await jobStates.all(store))
  const known: SubjectRef[] = [
    ...Object.keys(jobs).map((subject) => ({ subjectKind: "job" as const, subject })),
    ...Object.keys(datasets).map((subject) => ({ subjectKind: "dataset" as const, subject })),
    ...underPresentNames(plan, await dossiers.all(store)).values(),
  ]
  const kinds = new Set(known.filter(({ subject }) => subject === name).map(({ subjectKind }) => subjectKind))
  if (kinds.size > 0) return Array.from(kinds, (subjectKind) => ({ subjectKind, subject: name }))
  throw new UnknownName("job or dataset", name, [...new Set(known.map(({ subject }) => subject))])
}

function replaceMutes(
  { plan, store }: Project,
  subjects: readonly SubjectRef[],
  muted: Mute | undefined,
): Promise<void> {
  return store.transaction(async (tx) => {
    await lockAlerts(tx)
    const keys = subjects.flatMap((subject) => aliasesOf(plan, subject)).map(subjectKey)
    const present = underPresentNames(plan, await dossiers.some(tx, keys))
    const replaced = subjects
      .map((subject) => ({ ...subject, incidents: [], ...present.get(subjectKey(subject)), mute: muted }))
      .filter((dossier) => dossier.mute || dossier.incidents.length > 0)
    await dossiers.remove(tx, keys)
    await dossiers.put(
      tx,
      replaced.map((dossier) => [subjectKey(dossier), dossier]),
    )
  })
}
