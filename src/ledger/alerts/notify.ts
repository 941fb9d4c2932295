import { isStanding, type Telling } from "../../core/alerts/incident.ts"
import { underPresentNames } from "../../core/alerts/rename.ts"
import { dossiersNeeded, type Review, review, type Scope, type Survey } from "../../core/alerts/review.ts"
import { isRemoved, subjectKey } from "../../core/alerts/subject.ts"
import { compose, runBehind } from "../../core/alerts/wording.ts"
import type { Finding } from "../../core/finding.ts"
import { groupBy } from "../../core/group.ts"
import type { NewMessage } from "../../core/message.ts"
import type { Plan } from "../../core/plan/plan.ts"
import type { Redact } from "../../core/redaction.ts"
import type { Instant } from "../../core/time.ts"
import type { Project } from "../../project.ts"
import { dossiers, lockAlerts, paces, pastIncidents, threads } from "../../store/alerts.ts"
import { queueMessages, withdrawMessages } from "../../store/messages.ts"
import type { Sql } from "../../store/port.ts"
import { findRun } from "../../store/runs.ts"
import { jobStates, withRememberedJobs } from "../states.ts"
import { namesOfChannel, noticeStates } from "./message-states.ts"

export interface NotifyOptions {
  /** What the findings cover; no other incident is opened or closed. Default: everything. */
  readonly only?: readonly Scope[]
  /** The time just before the findings were derived. With it, a slow survey cannot undo a quicker one's news. */
  readonly asOf?: Instant
}

interface Decision extends Review {
  readonly plan: Plan
  readonly now: Instant
}

/**
 * Opens and closes incidents to match the findings, and queues what each channel is owed. It does not deliver.
 * Any number of processes may call it at once. When nothing has changed it only reads.
 */
export async function notify(
  project: Project,
  findings: readonly Finding[],
  { only, asOf = project.clock() }: NotifyOptions = {},
): Promise<NewMessage[]> {
  const survey = { findings: redactFindings(findings, project.secrets.redactor()), only, asOf }
  if (isIdle(await decide(project, project.store, survey))) return []
  return project.store.transaction(async (tx) => {
    await lockAlerts(tx)
    const decision = await decide(project, tx, survey)
    await saveState(tx, decision)
    return queueNotices(tx, decision, survey, project.secrets.redactor())
  })
}

export function redactFindings(findings: readonly Finding[], redact: Redact): Finding[] {
  return findings.map((finding) => ({
    ...finding,
    sentence: redact(finding.sentence),
    withAges: finding.withAges && redact(finding.withAges),
    next: redact(finding.next),
    variant: finding.variant && redact(finding.variant),
  }))
}

function isIdle({ changed, changedPaces }: Review): boolean {
  return changed.length === 0 && changedPaces.size === 0
}

async function decide(project: Project, sql: Sql, survey: Survey): Promise<Decision> {
  const now = project.clock()
  const pacing = await paces.all(sql)
  const needed = dossiersNeeded(project.plan, survey, pacing, now)
  const stored = await (needed ? dossiers.some(sql, needed) : dossiers.all(sql))
  const present = [...underPresentNames(project.plan, stored).values()]
  const unlisted = [...present, ...survey.findings]
    .filter((ref) => ref.subjectKind === "job" && isRemoved(project.plan, ref))
    .map(({ subject }) => subject)
  const plan = withRememberedJobs(project.plan, await jobStates.some(sql, unlisted))
  const standing = present.flatMap(({ incidents }) =>
    incidents.flatMap(({ tellings }) => tellings.filter(isStanding)),
  )
  const states = await noticeStates(
    sql,
    plan,
    standing.map(({ channel, last }) => ({ channel, id: last.id })),
  )
  const state = {
    dossiers: stored,
    paces: pacing,
    threads: await threads.some(sql, [...new Set(standing.map(({ thread }) => thread))]),
    stateOf: ({ last }: Telling) => states.get(last.id),
  }
  return { ...review(plan, state, survey, now), plan, now }
}

async function saveState(sql: Sql, decision: Decision): Promise<void> {
  const { changed, changedPaces, finished, plan, now } = decision
  await dossiers.remove(
    sql,
    changed.filter((key) => !decision.dossiers.has(key)),
  )
  const isChanged = new Set(changed)
  await dossiers.put(
    sql,
    [...decision.dossiers].filter(([key]) => isChanged.has(key)),
  )
  await paces.put(sql, changedPaces)
  for (const { thread, leavesOpen } of decision.notices) {
    if (leavesOpen === undefined) continue
    await (leavesOpen > 1 ? threads.put(sql, [[thread, leavesOpen]]) : threads.remove(sql, [thread]))
  }
  if (finished.length === 0) return
  await pastIncidents.prune(sql, now - plan.retention)
  await pastIncidents.append(
    sql,
    finished.map((incident) => ({ subject: subjectKey(incident), at: incident.changedAt, body: incident })),
  )
}

async function queueNotices(
  sql: Sql,
  decision: Decision,
  survey: Survey,
  redact: Redact,
): Promise<NewMessage[]> {
  const { plan, now } = decision
  const background = { ...decision, findings: groupBy(survey.findings, subjectKey) }
  const messages: NewMessage[] = []
  for (const notice of decision.notices) {
    for (const channel of namesOfChannel(plan, notice.channel)) {
      await withdrawMessages(sql, channel, notice.replaces ?? [], now)
    }
    const runId = runBehind(notice)
    const output = runId === undefined ? undefined : (await findRun(sql, runId))?.output
    const message = compose(notice, background, output)
    messages.push({ ...message, body: redact(message.body) })
  }
  await queueMessages(sql, messages, now)
  return messages
}
