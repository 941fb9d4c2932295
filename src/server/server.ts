import { once } from "node:events"
import { createServer, type Server } from "node:http"
import type { AddressInfo } from "node:net"
import { getRequestListener } from "@hono/node-server"
import { codeOf, messageOf, StopgapError } from "../core/errors.ts"
import { type Duration, type Instant, MINUTE, SECOND } from "../core/time.ts"
import { endsWithin } from "../host/turns.ts"
import { type OpenOptions, openProject } from "../open.ts"
import type { Project } from "../project.ts"
import { LAST_ADDRESS, servedAt } from "../store/pings.ts"
import { appearAsNode } from "../watch/nodes.ts"
import type { Survey } from "../watch/survey.ts"
import { Watcher } from "../watch/watcher.ts"
import { DEFAULT_PORT, LOOPBACK, localUrl, loginLink, parsePublicUrl } from "./address.ts"
import { createApp } from "./app.ts"
import { MOST_CONNECTIONS, REQUEST_TIMEOUT, Refusals } from "./limits.ts"
import type { Live } from "./live.ts"
import { PingDesk } from "./pings/desk.ts"
import { ConfigFollower } from "./reload.ts"
import { accessToken, type Token } from "./token.ts"

export interface ServerOptions extends OpenOptions {
  /** Default: 4780. With 0, any free one. */
  readonly port?: number
  /** Default: loopback. */
  readonly host?: string
  /** Where people and jobs reach it, when that is elsewhere: behind a proxy, or by a name. */
  readonly url?: string
  /** Hears of reloads and of trouble, redacted. */
  readonly warn?: (message: string) => void
}

export interface RunningServer {
  /** Where it listens. */
  readonly url: string
  readonly loginUrl: string
  readonly token: Token
  readonly live: Live
  reload(): Promise<void>
  /** Gives running jobs `patience` to end, or until `hurry` aborts, and then ends them. */
  close(patience?: Duration, hurry?: AbortSignal): Promise<void>
}

const CONFIG_POLL: Duration = 400
const REPEAT_WARNINGS_EVERY: Duration = 5 * MINUTE
const REPLY_PATIENCE: Duration = 2 * SECOND
/** For the last words with the store. Nothing that was acknowledged is among them. */
const STORE_PATIENCE: Duration = 3 * SECOND

/** An outage fails every sweep and every ping alike, and is worth one line. */
function withoutRepeats(say: (message: string) => void, clock: () => Instant): (message: string) => void {
  const said = new Set<string>()
  let since = 0
  return (message) => {
    if (Math.abs(clock() - since) >= REPEAT_WARNINGS_EVERY) {
      said.clear()
      since = clock()
    }
    if (said.size !== said.add(message).size) say(message)
  }
}

function fingerprint({ jobs, findings, backlog, sweep }: Survey): string {
  let runs = 0
  for (const { lastPlace = 0, open = [] } of jobs.values()) runs += (lastPlace % 2 ** 32) * 2 - open.length
  return [runs, findings.length, backlog.length, sweep?.lastAt].join("-")
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening")
    return localUrl(host, (server.address() as AddressInfo).port)
  } catch (error) {
    if (codeOf(error) === "EADDRINUSE")
      throw new StopgapError(`Port ${port} is in use.`, "Stop what has it, or choose another with --port.")
    throw new StopgapError(
      `Cannot listen on ${host}:${port}: ${messageOf(error)}.`,
      "Check --host and --port.",
    )
  }
}

/** Lets the replies under way go out first. */
async function stopListening(server: Server): Promise<void> {
  const closed = once(server.close(), "close")
  const sweepIdle = setInterval(() => server.closeIdleConnections(), 20)
  if (!(await endsWithin(closed, REPLY_PATIENCE))) server.closeAllConnections()
  clearInterval(sweepIdle)
}

async function serveProject(opened: Project, options: ServerOptions): Promise<RunningServer> {
  const { host = LOOPBACK, port = DEFAULT_PORT } = options
  const say = (message: string): void => options.warn?.(config.project.secrets.redactor()(message))
  const config: ConfigFollower = new ConfigFollower(opened, options, say)
  const project = (): Project => config.project
  const warn = withoutRepeats(say, opened.clock)
  const watcher = new Watcher(project, warn)
  let changes = 0
  const live: Live = {
    project,
    watcher,
    warn,
    changed: () => void changes++,
    revision: () => `${changes}-${watcher.sweeper.latest ? fingerprint(watcher.sweeper.latest) : ""}`,
  }

  const token = accessToken(opened)
  const publicUrl = options.url ? parsePublicUrl(options.url) : undefined
  const refusals = new Refusals(opened.clock)
  const pings = new PingDesk(live, refusals)
  const app = createApp(live, { token, refusals, host, publicUrl }, pings.answers)
  const answer = getRequestListener(app.fetch)
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT }, (request, response) => {
    if (!pings.handle(request, response)) void answer(request, response)
  })
  server.maxConnections = MOST_CONNECTIONS
  const url = await listen(server, host, port)
  const base = publicUrl?.origin ?? url
  await servedAt.put(opened.store, [[LAST_ADDRESS, base]]).catch((error) => warn(messageOf(error)))

  if (opened.configProblem) say(`${opened.configProblem}\nUsing the last good config.`)
  const polling = setInterval(() => void config.poll(), CONFIG_POLL)
  const leaving = new AbortController()
  const presence = appearAsNode(opened, Number(new URL(url).port), leaving.signal)
  watcher.start()

  return {
    url,
    loginUrl: loginLink(base, token.login),
    token,
    live,
    reload: () => config.reload(),
    async close(patience = 0, hurry) {
      clearInterval(polling)
      // Jobs that are allowed to end may still send their pings.
      await watcher.close(patience, hurry)
      await stopListening(server)
      leaving.abort()
      const tidied = Promise.all([watcher.idle(), pings.idle(), presence]).then(() => opened.store.close())
      await endsWithin(tidied, STORE_PATIENCE)
    },
  }
}

/** Opens the project, listens, and keeps watch until it is closed. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const project = await openProject(options)
  try {
    return await serveProject(project, options)
  } catch (error) {
    await project.store.close()
    throw error
  }
}
