// https://core.telegram.org/bots/api#sendmessage
import { wholeText } from "../core/message.ts"
import { SECOND } from "../core/time.ts"
import type { Channel } from "./port.ts"
import { deliveryOf, fieldsOf, postJson, type Reply } from "./post.ts"
import { escapedWithin, orId, withoutMentions } from "./text.ts"

const API = "https://api.telegram.org"
const TEXT_LENGTH = 4096
/** A 400 may as well say "chat not found", which is the channel's fault. */
const CONDEMNING_ERRORS = /(message|text) is too long|entities_too_long|message text is empty|text must be/i

interface Refusal {
  readonly parameters: { readonly retry_after?: number; readonly migrate_to_chat_id?: number }
}

const telegram: Channel<"telegram"> = async (target, message, attempt) => {
  const { expand } = attempt
  const url = `${expand(target.url ?? API).replace(/\/$/, "")}/bot${expand(target.telegram)}/sendMessage`
  // With no parse_mode, nothing in the text is markup.
  const text = escapedWithin(orId(wholeText(message), message), TEXT_LENGTH, withoutMentions)
  const sendTo = (chat: string | number): Promise<Reply> =>
    postJson(url, { chat_id: chat, text, link_preview_options: { is_disabled: true } }, attempt)

  const first = await sendTo(expand(target.chat))
  // A group gets a new id when it becomes a supergroup.
  const movedTo = fieldsOf<Refusal>(first).parameters?.migrate_to_chat_id
  const reply = movedTo ? await sendTo(movedTo) : first
  return deliveryOf(reply, attempt, {
    isCondemned: reply.status === 400 && CONDEMNING_ERRORS.test(reply.body),
    retryAfter: Number(fieldsOf<Refusal>(reply).parameters?.retry_after) * SECOND,
  })
}

export default telegram
