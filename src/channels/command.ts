import { DELIVERED } from "../core/delivery.ts"
import { exitCodeOf } from "../core/ending.ts"
import { headline, severityOf, wholeText } from "../core/message.ts"
import { shortened } from "../core/words.ts"
import { captureCommand } from "../host/shell.ts"
import type { Channel } from "./port.ts"

/** EX_DATAERR of sysexits.h: the input is at fault. */
const BAD_MESSAGE = 65
const TITLE_LENGTH = 200

const command: Channel<"command"> = async (target, message, { dir, environment, timeout, signal }) => {
  const env = {
    ...environment(),
    STOPGAP_MESSAGE_ID: message.id,
    STOPGAP_MESSAGE_KIND: message.kind,
    STOPGAP_MESSAGE_TITLE: shortened(headline(message), TITLE_LENGTH).replaceAll("\0", ""),
    STOPGAP_MESSAGE_SEVERITY: severityOf(message),
    STOPGAP_CHANNEL: message.channel,
  }
  const input = wholeText(message)
  const { ending, problem } = await captureCommand(target.command, { cwd: dir, env, timeout, signal, input })
  if (problem === undefined) return DELIVERED
  const state = exitCodeOf(ending) === BAD_MESSAGE ? "rejected" : "pending"
  return { state, problem: `Its command ${problem}` }
}

export default command
