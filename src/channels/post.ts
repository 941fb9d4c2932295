import { DELIVERED, type Delivery, parseRetryAfter } from "../core/delivery.ts"
import { credentialsIn, redactor } from "../core/redaction.ts"
import type { Duration } from "../core/time.ts"
import { type HttpReply, type HttpRequest, parseHttpUrl, streamHttp } from "../host/http.ts"
import type { Attempt } from "./port.ts"

export type Reply = HttpReply<string>

const LONGEST_REPLY_BYTES = 8192
const SHORTEST_SECRET_SEGMENT = 8

const HINTS: readonly (readonly [statuses: RegExp, hint: string])[] = [
  [/^3/, "Redirects are not followed, so give the final address."],
  [/^40[13]/, "Check the channel's credentials."],
  [/^(404|405|410)/, "Check the channel's address."],
]

/** The status has already said what became of the message, so a reply that breaks off later is still one. */
async function startOf(body: AsyncIterable<Buffer>): Promise<string> {
  let read = Buffer.alloc(0)
  try {
    for await (const chunk of body) {
      read = Buffer.concat([read, chunk])
      if (read.length > LONGEST_REPLY_BYTES) break
    }
  } catch {}
  return read.toString()
}

export async function post(request: HttpRequest, { timeout, signal }: Attempt): Promise<Reply> {
  const reply = await streamHttp({ ...request, timeout, signal })
  return { ...reply, body: await startOf(reply.body) }
}

export function postJson(
  url: string,
  payload: unknown,
  attempt: Attempt,
  headers?: HttpRequest["headers"],
): Promise<Reply> {
  const body = JSON.stringify(payload)
  return post({ url, body, headers: { "content-type": "application/json", ...headers } }, attempt)
}

/** The reply's JSON. A proxy's error page has none. */
export function fieldsOf<Fields>({ body }: Reply): Partial<Fields> {
  try {
    return JSON.parse(body) ?? {}
  } catch {
    return {}
  }
}

/** Error pages quote the path that was asked for, and in a webhook's URL the path is the secret. */
function quotable({ url, body, headers }: Reply): string {
  if (headers["content-type"]?.includes("html") && body.trimStart().startsWith("<")) return ""
  const { pathname, searchParams } = parseHttpUrl(url)
  const parts = [pathname, ...pathname.split("/"), ...searchParams.values()]
  const secrets = parts.filter(({ length }) => length >= SHORTEST_SECRET_SEGMENT)
  return redactor([...secrets, ...credentialsIn(url)])(body).trim()
}

function problemIn(reply: Reply): string {
  const hint = HINTS.find(([statuses]) => statuses.test(String(reply.status)))?.[1]
  const said = quotable(reply)
  const answer = `The server at ${parseHttpUrl(reply.url).host} answered ${reply.status}.`
  return [answer, hint, said && `It said: ${said}`].filter(Boolean).join(" ")
}

interface Reading {
  /** Default: any 2xx. */
  readonly isAccepted?: boolean
  /** The reply blames this message, not the channel, so the next one may well get through. */
  readonly isCondemned: boolean
  /** A wait that the reply's body asks for. It overrides Retry-After. */
  readonly retryAfter?: Duration
}

export function deliveryOf(reply: Reply, { now }: Attempt, reading: Reading): Delivery {
  if (reading.isAccepted ?? (reply.status >= 200 && reply.status < 300)) return DELIVERED
  const problem = problemIn(reply)
  if (reading.isCondemned || reply.status === 413) return { state: "rejected", problem }
  const retryAfter = reading.retryAfter || parseRetryAfter(reply.headers["retry-after"], now)
  return { state: "pending", problem, retryAfter }
}
