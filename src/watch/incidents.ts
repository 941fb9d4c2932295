import { activeMute, type Incident, type QueuedNotice } from "../core/alerts/incident.ts"
import { underPresentNames } from "../core/alerts/rename.ts"
import { aliasesOf, type SubjectRef, subjectKey } from "../core/alerts/subject.ts"
import type { MessageState } from "../core/message.ts"
import type { Instant } from "../core/time.ts"
import { noticeStates } from "../ledger/alerts/message-states.ts"
import type { Project } from "../project.ts"
import { dossiers, pastIncidents } from "../store/alerts.ts"

interface NoticeRecord extends QueuedNotice {
  readonly channel: string
  /** Only `delivered` means told. */
  readonly state: MessageState
}

export interface IncidentRecord
  extends Pick<
    Incident,
    "id" | "subjectKind" | "subject" | "code" | "variant" | "openedAt" | "since" | "relapses"
  > {
  readonly state: "open" | "recovered" | "removed"
  readonly sentence: string
  readonly next: string
  readonly runId?: string
  readonly closedAt?: Instant
  readonly mutedUntil?: Instant
  /** Oldest first. */
  readonly notices: readonly NoticeRecord[]
}

/** Newest first; of every subject when none is named. */
export async function openIncidents(project: Project, of?: SubjectRef): Promise<IncidentRecord[]> {
  const open = (await currentIncidents(project, of)).filter(({ closed }) => !closed)
  return asRecords(
    project,
    open.sort((a, b) => b.openedAt - a.openedAt),
  )
}

/** The most recently closed first; of every subject when none is named. */
export async function closedIncidents(
  project: Project,
  limit: number,
  of?: SubjectRef,
): Promise<IncidentRecord[]> {
  const closed = (await currentIncidents(project, of)).filter((incident) => incident.closed)
  for (const key of of ? aliasesOf(project.plan, of).map(subjectKey) : [undefined]) {
    for (const { body } of await pastIncidents.recent(project.store, limit, key)) closed.push(body)
  }
  return asRecords(project, closed.sort((a, b) => b.changedAt - a.changedAt).slice(0, limit))
}

type ShownIncident = Incident & Pick<IncidentRecord, "mutedUntil">

async function currentIncidents({ plan, store, clock }: Project, of?: SubjectRef): Promise<ShownIncident[]> {
  const stored = await (of ? dossiers.some(store, aliasesOf(plan, of).map(subjectKey)) : dossiers.all(store))
  return [...underPresentNames(plan, stored).values()].flatMap((dossier) =>
    dossier.incidents.map((incident) => ({ ...incident, mutedUntil: activeMute(dossier, clock())?.until })),
  )
}

function noticesOf({ tellings }: Incident): Omit<NoticeRecord, "state">[] {
  return tellings
    .flatMap(({ channel, earlier, last }) => [...earlier, last].map((notice) => ({ ...notice, channel })))
    .sort((a, b) => a.at - b.at)
}

async function asRecords(
  { plan, store }: Project,
  incidents: readonly ShownIncident[],
): Promise<IncidentRecord[]> {
  const states = await noticeStates(store, plan, incidents.flatMap(noticesOf))
  return incidents.map((incident) => {
    const { report, closed, changedAt, tellings: _, ...shown } = incident
    return {
      ...shown,
      state: closed?.as ?? "open",
      sentence: report.sentence,
      next: report.next,
      runId: report.runId,
      closedAt: closed && changedAt,
      notices: noticesOf(incident).map((notice) => ({
        ...notice,
        state: states.get(notice.id) ?? "dropped",
      })),
    }
  })
}
