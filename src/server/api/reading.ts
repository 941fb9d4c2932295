import * as z from "zod"
import { MESSAGE_STATES } from "../../core/message.ts"
import { isoTime } from "../../core/time.ts"
import { settledJob } from "../../ledger/settle.ts"
import { listMessages } from "../../outbox/manage.ts"
import type { Project } from "../../project.ts"
import { pingNotes } from "../../store/pings.ts"
import { cursorReport } from "../../watch/decisions.ts"
import { listRuns, runLog } from "../../watch/history.ts"
import { closedIncidents, type IncidentRecord, openIncidents } from "../../watch/incidents.ts"
import { listMutes } from "../../watch/mutes.ts"
import { statusOf } from "../../watch/status.ts"
import { survey } from "../../watch/survey.ts"
import { findingView } from "../../watch/views.ts"
import { isVerdict, Refusal } from "../refusal.ts"
import { type Operation, operation } from "./operation.ts"
import * as replies from "./replies.ts"

const MOST_LISTED = 10_000

const nothing = z.object({})
const limit = z.coerce.number().int().min(1).max(MOST_LISTED).default(100).describe("The newest this many.")

export async function mutesReply(project: Project): Promise<object> {
  const mutes = (await listMutes(project)).map(({ since, until, by = null, ...subject }) => ({
    ...subject,
    since: isoTime(since),
    until: isoTime(until),
    by,
  }))
  return { mutes }
}

function incidentView(incident: IncidentRecord): object {
  const { id, subjectKind, subject, code, state, sentence, next, openedAt, closedAt, notices } = incident
  return {
    ...{ id, subjectKind, subject, code, state, sentence, next },
    openedAt: isoTime(openedAt),
    closedAt: isoTime(closedAt),
    notices: notices.map(({ id, channel, state, at }) => ({ id, channel, state, at: isoTime(at) })),
  }
}

export const READING: readonly Operation[] = [
  operation({
    id: "status",
    method: "get",
    path: "/api/status",
    summary: "How everything stands, as `stopgap status --json` prints it",
    input: z.object({ name: z.string().optional().describe("Only this job or dataset.") }),
    reply: replies.status,
    handle: async ({ project, input: { name } }) => statusOf(await survey(project), name ? [name] : []),
  }),
  operation({
    id: "check",
    method: "get",
    path: "/api/check",
    summary: "What is wrong, as `stopgap check --json` prints it, but from the last look at each dataset",
    input: nothing,
    reply: replies.findings,
    handle: async ({ project }) => ({ findings: (await survey(project)).findings.map(findingView) }),
  }),
  operation({
    id: "listRuns",
    method: "get",
    path: "/api/jobs/{name}/runs",
    summary: "A job's runs, newest first",
    input: z.object({ limit }),
    reply: replies.runs,
    handle: ({ project, name, input }) => listRuns(project, name, input.limit),
  }),
  operation({
    id: "runLog",
    method: "get",
    path: "/api/runs/{name}",
    summary: "A run and its output, by its id, or by its job's name for the latest",
    input: nothing,
    reply: replies.runLog,
    handle: ({ project, name }) =>
      runLog(project, name).catch((error) => {
        throw isVerdict(error) ? new Refusal(404, error.message, error.next) : error
      }),
  }),
  operation({
    id: "listNotes",
    method: "get",
    path: "/api/jobs/{name}/notes",
    summary: "The bodies of a job's /log pings, newest first",
    input: z.object({ limit }),
    reply: replies.notes,
    async handle({ project, name, input }) {
      const { job } = await settledJob(project, name)
      const notes = await pingNotes.recent(project.store, input.limit, job.name)
      return { notes: notes.map(({ at, body }) => ({ at: isoTime(at), text: body })) }
    },
  }),
  operation({
    id: "cursor",
    method: "get",
    path: "/api/jobs/{name}/cursor",
    summary: "A job's cursor, and who decided what",
    input: nothing,
    reply: replies.cursor,
    handle: ({ project, name }) => cursorReport(project, name),
  }),
  operation({
    id: "listIncidents",
    method: "get",
    path: "/api/incidents",
    summary: "All open incidents, then the most recently closed",
    input: z.object({ limit }),
    reply: replies.incidents,
    async handle({ project, input }) {
      const incidents = [...(await openIncidents(project)), ...(await closedIncidents(project, input.limit))]
      return { incidents: incidents.map(incidentView) }
    },
  }),
  operation({
    id: "listMutes",
    method: "get",
    path: "/api/mutes",
    summary: "What is muted",
    input: nothing,
    reply: replies.mutes,
    handle: ({ project }) => mutesReply(project),
  }),
  operation({
    id: "listMessages",
    method: "get",
    path: "/api/outbox",
    summary: "The outbox, oldest first",
    input: z.object({ limit, channel: z.string().optional(), state: z.enum(MESSAGE_STATES).optional() }),
    reply: replies.messages,
    handle: async ({ project, input }) => ({ messages: await listMessages(project, input) }),
  }),
]
