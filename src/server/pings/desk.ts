import type { IncomingMessage, ServerResponse } from "node:http"
import { explain } from "../../core/errors.ts"
import { LARGEST_PING_BYTES } from "../../core/ping.ts"
import type { JobPlan } from "../../core/plan/job.ts"
import { type Duration, type Instant, SECOND } from "../../core/time.ts"
import { figure } from "../../core/words.ts"
import { parseWrapperNote, WRAPPER_HEADER } from "../../core/wrapper-note.ts"
import { PingIntake } from "../../watch/ping-intake.ts"
import { MOST_WAITING_BYTES, MOST_WAITING_PINGS, type Refusals } from "../limits.ts"
import type { Live } from "../live.ts"
import { Directory } from "./directory.ts"
import { healthchecks } from "./healthchecks.ts"
import { kuma } from "./kuma.ts"
import type { PingRequest, Protocol, Reply } from "./protocol.ts"

const PROTOCOLS: readonly (readonly [prefix: string, Protocol])[] = [
  ["/ping/", healthchecks],
  ["/api/push/", kuma],
]
/** How long a URL that was rotated, or a job that was forgotten, may still be taken. */
const DIRECTORY_LASTS: Duration = SECOND
const NO_QUERY = new URLSearchParams()

/** A browser's question before a ping is no ping. */
const PREFLIGHT: Reply = {
  status: 204,
  body: "",
  headers: {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, HEAD, POST, PUT",
    "Access-Control-Allow-Headers": "*",
  },
}

interface Addressed {
  readonly job: JobPlan
  readonly isNewJob?: boolean
}

/** Answers pings. It sits on node:http itself, since a framework's request objects would cost more than the commit. */
export class PingDesk {
  /** How many pings have had each status as their answer. */
  readonly answers = new Map<number, number>()
  private readonly intake: PingIntake
  private directory: { readonly of: Directory; readonly at: Instant } | undefined
  private waitingPings = 0
  private waitingBytes = 0

  constructor(
    private readonly live: Live,
    private readonly refusals: Refusals,
  ) {
    const { project, warn, watcher } = live
    this.intake = new PingIntake({
      project,
      warn,
      ended: (standing) => watcher.sweeper.ended(standing),
      audit: () => watcher.sweeper.audit(),
    })
  }

  /** Takes the request if it is a ping, and says whether it was. */
  handle(request: IncomingMessage, response: ServerResponse): boolean {
    const { url = "" } = request
    const route = PROTOCOLS.find(([prefix]) => url.startsWith(prefix))
    if (!route) return false
    const [prefix, protocol] = route
    const send = ({ status, headers, body }: Reply): void => {
      this.answers.set(status, (this.answers.get(status) ?? 0) + 1)
      response.writeHead(status, headers).end(body)
    }
    this.answer(request, protocol, url.slice(prefix.length)).then(send, (error) => {
      if (!request.socket.destroyed) this.live.warn(`Cannot record pings: ${explain(error)}`)
      send(protocol.refusal(503, "not recorded: the store is out of reach"))
    })
    return true
  }

  idle(): Promise<void> {
    return this.intake.idle()
  }

  private async answer(request: IncomingMessage, protocol: Protocol, rest: string): Promise<Reply> {
    if (request.method === "OPTIONS") return PREFLIGHT
    const mark = rest.indexOf("?")
    const asked =
      mark < 0
        ? protocol.parse(rest, NO_QUERY)
        : protocol.parse(rest.slice(0, mark), new URLSearchParams(rest.slice(mark)))
    if ("status" in asked) return asked
    const bytes = protocol.hasBody ? announcedBytes(request) : 0
    if (bytes > LARGEST_PING_BYTES) return tooLarge(protocol)
    if (this.waitingPings >= MOST_WAITING_PINGS) return tooBusy(protocol)

    this.waitingPings++
    try {
      const directory = this.currentDirectory()
      const job = directory.known(asked)
      const addressed = job ? { job } : await this.lookUp(directory, asked, protocol, request)
      if ("status" in addressed) return addressed
      return (
        asked.fault ??
        (await (bytes > 0
          ? this.readAndRecord(request, protocol, asked, addressed)
          : this.record(request, protocol, asked, addressed)))
      )
    } finally {
      this.waitingPings--
    }
  }

  private currentDirectory(): Directory {
    const project = this.live.project()
    const now = project.clock()
    if (this.directory?.of.project !== project || Math.abs(now - this.directory.at) >= DIRECTORY_LASTS)
      this.directory = { of: new Directory(project, this.live.warn), at: now }
    return this.directory.of
  }

  private async lookUp(
    directory: Directory,
    asked: PingRequest,
    protocol: Protocol,
    request: IncomingMessage,
  ): Promise<Addressed | Reply> {
    const found = await directory.find(asked)
    if (typeof found === "object") return { job: found }
    if (found === "ambiguous") return protocol.refusal(409, "ambiguous slug")
    const job = found === "free-slug" && asked.mayCreate && (await directory.newJob(asked.slug ?? ""))
    if (job) return { job, isNewJob: true }
    const isTooMany = this.refusals.isTooMany(request.socket.remoteAddress)
    return isTooMany ? protocol.refusal(429, "too many pings to unknown URLs") : protocol.unknown
  }

  /** Only a ping with a right URL gets this far, so nobody else can fill the memory for bodies. */
  private async readAndRecord(
    request: IncomingMessage,
    protocol: Protocol,
    asked: PingRequest,
    addressed: Addressed,
  ): Promise<Reply> {
    const chunks: Buffer[] = []
    let size = 0
    try {
      const refusal = await new Promise<Reply | undefined>((resolve, reject) => {
        const keep = (chunk: Buffer): void => {
          chunks.push(chunk)
          size += chunk.length
          this.waitingBytes += chunk.length
          if (size <= LARGEST_PING_BYTES && this.waitingBytes <= MOST_WAITING_BYTES) return
          request.off("data", keep)
          resolve(size > LARGEST_PING_BYTES ? tooLarge(protocol) : tooBusy(protocol))
        }
        if (request.destroyed) reject(request.errored)
        request.on("data", keep).on("end", resolve).on("error", reject)
      })
      return (
        refusal ??
        (await this.record(request, protocol, { ...asked, body: Buffer.concat(chunks.splice(0)) }, addressed))
      )
    } finally {
      this.waitingBytes -= size
    }
  }

  private async record(
    request: IncomingMessage,
    protocol: Protocol,
    { says, rid, body, notes }: PingRequest,
    { job, isNewJob }: Addressed,
  ): Promise<Reply> {
    const note = request.headers[WRAPPER_HEADER]
    const wrapper = typeof note === "string" ? parseWrapperNote(note) : undefined
    await this.intake.take({
      job,
      isNewJob,
      says,
      rid,
      body,
      notes,
      wrapper,
      receivedAt: this.live.project().clock(),
    })
    return isNewJob ? protocol.created : protocol.ok
  }
}

/** A body in chunks announces no length, but has some. */
function announcedBytes({ headers }: IncomingMessage): number {
  return headers["transfer-encoding"] ? 1 : Number(headers["content-length"] ?? 0)
}

function tooLarge(protocol: Protocol): Reply {
  return protocol.refusal(
    413,
    `not recorded: the body is over the limit of ${figure(LARGEST_PING_BYTES)} bytes`,
  )
}

function tooBusy(protocol: Protocol): Reply {
  return protocol.refusal(503, "not recorded: too many pings are waiting")
}
