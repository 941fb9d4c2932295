import type { OutgoingHttpHeaders } from "node:http"
import type { Ping } from "../../run/pinged.ts"
import type { Addressee } from "./directory.ts"

export interface Reply {
  readonly status: number
  readonly headers: OutgoingHttpHeaders
  readonly body: string
}

/** What a ping's URL asks for. */
export interface PingRequest extends Addressee, Pick<Ping, "says" | "rid" | "notes" | "body"> {
  readonly mayCreate?: boolean
  /** The answer to a malformed request. It is given only once the job is found, and nothing is recorded or made. */
  readonly fault?: Reply
}

/** One service's way of pinging. */
export interface Protocol {
  /** `path` is what follows the protocol's prefix. */
  parse(path: string, query: URLSearchParams): PingRequest | Reply
  /** Whether the request's body is the run's output. */
  readonly hasBody: boolean
  readonly ok: Reply
  readonly created: Reply
  readonly unknown: Reply
  refusal(status: number, message: string): Reply
}

export function reply(status: number, type: string, body: string, headers: OutgoingHttpHeaders = {}): Reply {
  return {
    status,
    body,
    headers: {
      "Content-Type": `${type}; charset=utf-8`,
      "Content-Length": Buffer.byteLength(body),
      // A ping that a cache answers is lost.
      "Cache-Control": "no-cache, no-store",
      ...(status === 429 || status === 503 ? { "Retry-After": 10 } : {}),
      ...headers,
    },
  }
}
