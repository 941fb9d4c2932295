// https://discord.com/developers/docs/resources/webhook#execute-webhook
import { wholeText } from "../core/message.ts"
import { SECOND } from "../core/time.ts"
import { parseHttpUrl } from "../host/http.ts"
import type { Channel } from "./port.ts"
import { deliveryOf, fieldsOf, postJson } from "./post.ts"
import { escapedWithin, orId } from "./text.ts"

const CONTENT_LENGTH = 2000
const SUPPRESS_EMBEDS = 4
/** An empty message, and one that the server's moderation blocks. */
const CONDEMNING_CODES = [50006, 200000, 200001, 240000]

interface Refusal {
  readonly code: number
  readonly errors: { readonly content?: unknown }
  readonly retry_after: number
}

/** A URL is left whole: Discord reads no markup inside one, and a backslash would break the link. */
function escaped(text: string): string {
  const urlOrMarkup = /(https?:\/\/[^\s<]+)|[\\*_~`|[\]<>]|(?<=^ {0,8})[#-]/gm
  return text.replace(urlOrMarkup, (markup, url?: string) => url ?? `\\${markup}`)
}

/** The URL that Discord hands out names no version, and so gets version 6, with other errors and waits in milliseconds. */
export function executeUrl(webhook: string): string {
  const url = parseHttpUrl(webhook)
  if (/(^|\.)discord(app)?\.com$/.test(url.hostname))
    url.pathname = url.pathname.replace(/^\/api\/(v\d+\/)?/, "/api/v10/")
  url.searchParams.set("wait", "true") // Otherwise a message that was not saved gets no error.
  return url.href
}

const discord: Channel<"discord"> = async (target, message, attempt) => {
  const payload = {
    content: escapedWithin(orId(wholeText(message), message), CONTENT_LENGTH, escaped),
    allowed_mentions: { parse: [] },
    flags: SUPPRESS_EMBEDS,
  }
  const reply = await postJson(executeUrl(attempt.expand(target.discord)), payload, attempt)
  const { code = 0, errors, retry_after } = fieldsOf<Refusal>(reply)
  return deliveryOf(reply, attempt, {
    isCondemned: CONDEMNING_CODES.includes(code) || errors?.content !== undefined,
    retryAfter: Number(retry_after) * SECOND,
  })
}

export default discord
