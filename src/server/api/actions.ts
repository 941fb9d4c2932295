import * as z from "zod"
import { isForHost } from "../../core/job/due.ts"
import { MESSAGE_STATES } from "../../core/message.ts"
import { parseDuration } from "../../core/time.ts"
import { hostName } from "../../host/machine.ts"
import { settledJob } from "../../ledger/settle.ts"
import { dropMessages, retryMessages } from "../../outbox/manage.ts"
import { stepsOf } from "../../run/configured-steps.ts"
import { askChild } from "../../watch/children.ts"
import { accept, cursorReport, resolveCursor } from "../../watch/decisions.ts"
import { mute, unmute } from "../../watch/mutes.ts"
import { Refusal } from "../refusal.ts"
import { type Operation, operation } from "./operation.ts"
import { mutesReply } from "./reading.ts"
import * as replies from "./replies.ts"

const line = z.string().regex(/^[^\n\r\0]+$/, "must be one line of text")
const by = line.max(100).default("dashboard").describe("Who does it, for the record.")
const nothing = z.strictObject({})
const selection = z.strictObject({
  channel: line.optional(),
  ids: z.array(line).min(1).optional(),
  state: z.enum(MESSAGE_STATES).optional(),
})

export const ACTIONS: readonly Operation[] = [
  operation({
    id: "runJob",
    method: "post",
    path: "/api/jobs/{name}/run",
    summary: "Start a job now. The reply does not wait for the run",
    input: z.strictObject({ by, force: z.boolean().optional().describe("Work even if the period is done.") }),
    reply: replies.queued,
    status: 202,
    async handle({ project, live, name, input }) {
      const { job } = await settledJob(project, name)
      // Throws for a job with nothing to run.
      stepsOf(project.plan, job)
      if (!isForHost(job, hostName()))
        throw new Refusal(409, `${name} runs only on ${job.host}.`, "Start it there.")
      await live.watcher.queue.dispatch({ job: name, ...input })
      return { queued: name }
    },
  }),
  operation({
    id: "markDone",
    method: "post",
    path: "/api/jobs/{name}/done",
    summary: "Record that a person has done their step",
    input: z.strictObject({
      by,
      note: line.optional(),
      counts: z.record(z.string().regex(/^[^\s=]{1,100}$/), z.number()).default({}),
    }),
    reply: replies.run,
    async handle({ project, name, input: { by, note, counts } }) {
      await settledJob(project, name)
      // Its datasets are audited, which never happens in the server's own process.
      return askChild(project, [
        ...["done", "--json", `--by=${by}`, ...(note ? [`--note=${note}`] : [])],
        ...Object.entries(counts).map(([count, value]) => `--count=${count}=${value}`),
        name,
      ])
    },
  }),
  operation({
    id: "resolveCursor",
    method: "post",
    path: "/api/jobs/{name}/cursor",
    summary: "Keep, reset or set a job's cursor, which ends a block",
    input: z.strictObject({ by, action: z.enum(["keep", "reset", "set"]), value: line.optional() }),
    reply: replies.cursor,
    async handle({ project, name, input: { by, action, value } }) {
      if ((action === "set") !== (value !== undefined))
        throw new Refusal(400, 'A value goes with the action "set", and with no other.')
      await resolveCursor(project, name, { action, value: value ?? "" }, by)
      return cursorReport(project, name)
    },
  }),
  operation({
    id: "accept",
    method: "post",
    path: "/api/accept/{name}",
    summary: "Take the flagged values of a job or dataset for normal",
    input: nothing,
    reply: replies.accepted,
    handle: ({ project, name }) => accept(project, name),
  }),
  operation({
    id: "mute",
    method: "post",
    path: "/api/mute/{name}",
    summary: "Hold back the notices of a job or dataset",
    input: z.strictObject({ by, for: z.string().describe("How long, such as 2h.") }),
    reply: replies.mutes,
    async handle({ project, name, input }) {
      const length = parseDuration(input.for)
      if (!length) throw new Refusal(400, '"for" is not a duration.', "Give one with its unit, such as 2h.")
      await mute(project, name, length, input.by)
      return mutesReply(project)
    },
  }),
  operation({
    id: "unmute",
    method: "post",
    path: "/api/unmute/{name}",
    summary: "End a mute",
    input: nothing,
    reply: replies.mutes,
    handle: ({ project, name }) => unmute(project, name).then(() => mutesReply(project)),
  }),
  operation({
    id: "retryMessages",
    method: "post",
    path: "/api/outbox/retry",
    summary: "Make pending and rejected messages due now",
    input: selection,
    reply: replies.messageKeys,
    async handle({ project, live, input }) {
      const messages = await retryMessages(project, input)
      void live.watcher.sweeper.deliver()
      return { messages }
    },
  }),
  operation({
    id: "dropMessages",
    method: "post",
    path: "/api/outbox/drop",
    summary: "Give up on pending and rejected messages. Their ids stay taken",
    input: selection.refine((chosen) => Object.keys(chosen).length > 0, "Give ids, a channel or a state"),
    reply: replies.messageKeys,
    handle: async ({ project, input }) => ({ messages: await dropMessages(project, input) }),
  }),
]
