import type { Command } from "commander"
import { StopgapError } from "../../core/errors.ts"
import { bodyTooLarge, LARGEST_BODY_BYTES } from "../../core/message.ts"
import { type Duration, SECOND } from "../../core/time.ts"
import { testChannel } from "../../outbox/attempt.ts"
import { deliverInBackground } from "../../outbox/background.ts"
import { type Outgoing, type Sent, send } from "../../outbox/send.ts"
import type { Project } from "../../project.ts"
import { FINDINGS, inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { print, printJson, warn } from "../render/terminal.ts"

interface Options {
  readonly id?: string
  readonly test?: boolean
  readonly json?: boolean
}

/** How long `send` works through a backlog before it leaves the rest to the background. */
const PATIENCE: Duration = 5 * SECOND
const OPTION = /^--?[a-z][\w-]*(=|$)/i

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of process.stdin) {
    size += chunk.length
    if (size > LARGEST_BODY_BYTES) throw bodyTooLarge()
    chunks.push(chunk)
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks))
  } catch {
    throw new StopgapError(
      "The body is not UTF-8 text, so nothing was stored.",
      "Convert it with iconv, or encode it as base64.",
    )
  }
}

async function bodyOf(argument: string | undefined): Promise<string> {
  if (argument === undefined && process.stdin.isTTY)
    throw new StopgapError("The message has no body.", "Give it as an argument, or pipe it in.")
  if (argument === undefined || argument === "-") return readStdin()
  if (OPTION.test(argument) && !process.argv.includes("--"))
    throw new StopgapError(`There is no option ${argument}.`, 'If that is the body, put "--" before it.')
  return argument
}

/** Silent when all went well, because cron mails whatever a job prints. */
function remarkOn({ channel, id, state, isNew, differs, problem }: Sent): void {
  const message = `Message "${id}" for ${channel}`
  if (differs) warn(`${message} is already known, and the new body differs. The first body stands.`)
  if (state === "pending" && problem) warn(`${message} is stored, and will be tried again. ${problem}`)
  if (state === "rejected") warn(`${message} was rejected. ${problem}`)
  if (state === "dropped" && !isNew) warn(`${message} was dropped earlier, and is not queued again.`)
}

async function sendOne(project: Project, message: Outgoing, json?: boolean): Promise<void> {
  const sent = await send(project, message, { until: project.clock() + PATIENCE })
  remarkOn(sent)
  if (json) printJson(sent)
  await deliverInBackground(project)
}

async function sendTest(project: Project, channel: string, body?: string, json?: boolean): Promise<void> {
  const delivery = await testChannel(project, channel, body)
  if (json) printJson({ channel, ...delivery })
  else if (delivery.state === "delivered") print(`Channel ${channel} accepted a test message.`)
  else warn(`Channel ${channel} did not accept a test message. ${delivery.problem}`)
  if (delivery.state !== "delivered") process.exitCode = FINDINGS
}

export default function defineSend(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    'stopgap send posts --id reply-1042 "Thanks, this is fixed."',
    'make-report | stopgap send phone --id "report-$(date +%F)"',
    "stopgap send phone --test",
  )
    .description("store a message under its id, then deliver it; exit 0 means stored")
    .argument("<channel>", "a channel of the config")
    .argument("[body]", "the text (default, or -: stdin)")
    .option("--id <id>", "the message's name; a channel never queues one id twice")
    .option("--test", "try the channel now with a message that is not stored")
    .allowUnknownOption() // A body may well start with a dash, as a list does.
    .action(async (channel: string, argument: string | undefined, { id, test, json }: Options) => {
      if (test) {
        const body = argument === undefined ? undefined : await bodyOf(argument)
        return inProject(command, (project) => sendTest(project, channel, body, json))
      }
      if (id === undefined) {
        throw new StopgapError(
          "The message needs an --id, so that sending it again cannot make two.",
          "Name it after what it answers, such as --id reply-1042.",
        )
      }
      const body = await bodyOf(argument)
      return inProject(command, (project) => sendOne(project, { channel, id, body }, json))
    })
}
