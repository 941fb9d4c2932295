import { type Command, Option } from "commander"
import { StopgapError } from "../../core/errors.ts"
import { MESSAGE_STATES, type MessageState } from "../../core/message.ts"
import { undeliveredConcerns } from "../../core/undelivered.ts"
import { counted } from "../../core/words.ts"
import { deliverDue, type Tally } from "../../outbox/deliver.ts"
import {
  channelNamed,
  dropMessages,
  listMessages,
  pruneMessages,
  retryMessages,
} from "../../outbox/manage.ts"
import type { Project } from "../../project.ts"
import { outboxBacklog } from "../../store/backlog.ts"
import {
  FINDINGS,
  inProject,
  wholeNumberArgument,
  withExamples,
  withJson,
  withProjectOptions,
} from "../command.ts"
import { backlogLines, messageLines } from "../render/outbox.ts"
import { print, printJson } from "../render/terminal.ts"

interface Options {
  readonly channel?: string
  readonly state?: MessageState
  readonly limit?: number
  readonly flush?: boolean
  /** Ids, or true for all that --channel and --state select. */
  readonly retry?: string[] | true
  readonly drop?: string[] | true
  readonly json?: boolean
}

const ROWS_FOR_PEOPLE = 20

function tallyLine({ delivered, rejected }: Tally): string {
  return `Delivered ${counted(delivered, "message")}${rejected ? `; ${rejected} rejected` : ""}.`
}

/** Does what the options ask, and says what came of it. */
async function act(
  project: Project,
  { channel, state, flush, retry, drop }: Options,
): Promise<string | undefined> {
  const named = retry ?? drop
  const ids = named === true ? undefined : named
  if (drop) {
    if (!ids && !channel && !state)
      throw new StopgapError("--drop needs to know which messages.", "Give ids, --channel or --state.")
    return `Dropped ${counted((await dropMessages(project, { channel, state, ids })).length, "message")}.`
  }
  if (retry) await retryMessages(project, { channel, state, ids })
  if (!retry && !flush) return undefined
  const tally = await deliverDue(project, { force: true, only: channel })
  await pruneMessages(project)
  return tallyLine(tally)
}

async function showOutbox(project: Project, options: Options): Promise<void> {
  const { state, json, limit = json ? undefined : ROWS_FOR_PEOPLE } = options
  const channel = await channelNamed(project, options.channel)
  const result = await act(project, { ...options, channel })
  const messages = await listMessages(project, { channel, state, limit })
  const now = project.clock()
  const backlog = (await outboxBacklog(project.store)).filter((each) => !channel || each.channel === channel)
  const concerns = undeliveredConcerns(backlog, now)
  if (json) printJson({ messages })
  else print([...(result ? [result] : messageLines(messages, now, limit)), ...backlogLines(concerns)])
  if ((options.flush || options.retry) && concerns.length > 0) process.exitCode = FINDINGS
}

export default function outbox(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap outbox --state pending",
    "stopgap outbox --flush",
    "stopgap outbox --drop reply-1042",
  )
    .description("list messages, and deliver, retry or drop those that wait")
    .option("--channel <name>", "only this channel's messages")
    .addOption(new Option("--state <state>", "only messages in this state").choices(MESSAGE_STATES))
    .option(
      "--limit <count>",
      `the newest this many (default: ${ROWS_FOR_PEOPLE}; all with --json)`,
      wholeNumberArgument,
    )
    .option("--flush", "try every pending message now")
    .option("--retry [ids...]", "queue rejected messages again, then flush")
    .addOption(
      new Option("--drop [ids...]", "give up on messages; their ids stay taken").conflicts([
        "retry",
        "flush",
      ]),
    )
    .action((options: Options) => inProject(command, (project) => showOutbox(project, options)))
}
