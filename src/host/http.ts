import type { IncomingHttpHeaders, IncomingMessage } from "node:http"
import { codeOf, messageOf, StopgapError } from "../core/errors.ts"
import { type Duration, spellDuration } from "../core/time.ts"
import { VERSION } from "../package.ts"
import { deadline } from "./deadline.ts"

export interface HttpRequest {
  readonly url: string
  /** Default: POST with a body, otherwise GET. */
  readonly method?: string
  readonly headers?: Readonly<Record<string, string>>
  readonly body?: string | Uint8Array
  /** For the whole exchange, to the last byte of the reply. */
  readonly timeout?: Duration
  readonly signal?: AbortSignal
  /** How many redirects to follow. Default: none, and the 3xx reply is returned. */
  readonly redirects?: number
}

/** Any status is a reply; only the lack of one throws. */
export interface HttpReply<Body> {
  readonly status: number
  readonly headers: IncomingHttpHeaders
  /** Where the reply came from, after redirects. It may hold secrets. */
  readonly url: string
  readonly body: Body
}

/** A request that got no whole reply. Its message names the host, and never the rest of the URL. */
class HttpError extends StopgapError {}

/** Node gives up on each of a host's addresses but the last after 250 ms, which a distant server cannot meet. */
export const PATIENT_CONNECTING = { autoSelectFamilyAttemptTimeout: 2500 } as const

const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was closed before the reply was complete",
  EPIPE: "the connection was closed before the request was complete",
  ENOTFOUND: "no such host is known",
  EAI_AGAIN: "its name could not be looked up",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "the network is unreachable",
  ETIMEDOUT: "the connection timed out",
  EPROTO: "it does not speak TLS on that port",
}
const REDIRECTS = new Set([301, 302, 303, 307, 308])
/** Any other header may be a credential, whatever it is called. */
const HEADERS_FOR_ANY_ORIGIN = /^(accept(-.+)?|content-type|user-agent)$/i

export function parseHttpUrl(text: string, base?: string): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined
  if (url?.protocol === "http:" || url?.protocol === "https:") return url
  throw new HttpError("The address is not an HTTP URL.", "It must start with http:// or https://.")
}

/** The headers that may go along from one URL to the next, as in a redirect or a link to a further page. */
export function headersFor(
  next: string,
  from: string,
  headers: HttpRequest["headers"] = {},
): NonNullable<HttpRequest["headers"]> {
  if (parseHttpUrl(next).origin === parseHttpUrl(from).origin) return headers
  return Object.fromEntries(Object.entries(headers).filter(([name]) => HEADERS_FOR_ANY_ORIGIN.test(name)))
}

function methodOf({ method, body }: HttpRequest): string {
  return method ?? (body === undefined ? "GET" : "POST")
}

function trouble(error: unknown, { url, timeout, signal }: HttpRequest): HttpError {
  const { host } = parseHttpUrl(url)
  const next = "Check the address, and that the service is up."
  if (signal?.aborted) {
    const limit = timeout === undefined ? "in time" : `within ${spellDuration(timeout)}`
    const isLate = signal.reason?.name === "TimeoutError"
    return new HttpError(
      isLate ? `${host} did not answer ${limit}.` : `The request to ${host} was stopped.`,
      next,
    )
  }
  const cause = CAUSES[codeOf(error) ?? ""] ?? messageOf(error).trim()
  return new HttpError(`The request to ${host} failed: ${cause}.`, next, { cause: error })
}

async function exchange(request: HttpRequest): Promise<IncomingMessage> {
  const url = parseHttpUrl(request.url)
  const client = url.protocol === "https:" ? await import("node:https") : await import("node:http")
  const headers = { "user-agent": `Stopgap/${VERSION}`, ...request.headers }
  const options = { ...PATIENT_CONNECTING, method: methodOf(request), headers, signal: request.signal }
  const attempt = (): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      const outgoing = client.request(url, options)
      let isAnswered = false
      outgoing.on("response", (reply) => {
        isAnswered = true
        resolve(reply)
      })
      outgoing.on("error", (error) => {
        // A server may close an idle connection just as it is used again, which says nothing about the server.
        if (outgoing.reusedSocket && !isAnswered && codeOf(error) === "ECONNRESET") resolve(attempt())
        else reject(error)
      })
      outgoing.end(request.body)
    })
  return attempt().catch((error) => Promise.reject(trouble(error, request)))
}

function redirected(request: HttpRequest, status: number, location: string): HttpRequest {
  const from = parseHttpUrl(request.url)
  const to = parseHttpUrl(location, from.href)
  if (to.origin === from.origin && !to.username) {
    to.username = from.username
    to.password = from.password
  }
  const becomesGet = status === 303 || (status < 303 && methodOf(request) === "POST")
  return {
    ...request,
    ...(becomesGet && { method: "GET", body: undefined }),
    url: to.href,
    headers: headersFor(to.href, from.href, request.headers),
  }
}

async function follow(first: HttpRequest): Promise<{ reply: IncomingMessage; request: HttpRequest }> {
  for (let request = first, followed = 0; ; followed++) {
    const reply = await exchange(request)
    const { statusCode: status = 0, headers } = reply
    if (!first.redirects || !REDIRECTS.has(status) || !headers.location) return { reply, request }
    reply.destroy()
    if (followed === first.redirects) {
      const { host } = parseHttpUrl(first.url)
      throw new HttpError(`${host} redirected more than ${first.redirects} times.`, "Give the final address.")
    }
    request = redirected(request, status, headers.location)
  }
}

async function* chunksOf(reply: IncomingMessage, request: HttpRequest): AsyncGenerator<Buffer> {
  try {
    yield* reply
  } catch (error) {
    throw trouble(error, request)
  }
}

/** Resolves once the headers are in. Iterate the body, to its end or to a `break`; one that is cut off throws. */
export async function streamHttp(first: HttpRequest): Promise<HttpReply<AsyncIterable<Buffer>>> {
  const { signal, release } = deadline(first.timeout, first.signal)
  try {
    const { reply, request } = await follow({ ...first, signal })
    reply.once("close", release)
    const { statusCode: status = 0, headers } = reply
    return { status, headers, url: request.url, body: chunksOf(reply, request) }
  } catch (error) {
    release()
    throw error
  }
}

/** Reads the reply as text, and hangs up after `mostBytes`; `isCut` says that there was more. */
export async function requestHttp(
  request: HttpRequest,
  mostBytes = 64 * 1024,
): Promise<HttpReply<string> & { readonly isCut: boolean }> {
  const reply = await streamHttp(request)
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of reply.body) {
    chunks.push(chunk)
    size += chunk.length
    if (size > mostBytes) break
  }
  const body = Buffer.concat(chunks, Math.min(size, mostBytes)).toString()
  return { ...reply, body, isCut: size > mostBytes }
}
