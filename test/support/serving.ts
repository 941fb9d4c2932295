import { expect, onTestFinished, vi } from "vitest"
import { type HttpRequest, requestHttp } from "../../src/host/http.ts"
import { type ServerOptions, startServer } from "../../src/server/server.ts"
import type { Sandbox, StartOptions } from "./sandbox.ts"

/** Tries until it passes. */
export const eventually = <Result>(check: () => Result | Promise<Result>) =>
  vi.waitFor(check, { timeout: 60_000, interval: 50 })

function clientOf(url: string, token: string) {
  const request = (path: string, options: Omit<HttpRequest, "url"> = {}) =>
    requestHttp({ url: new URL(path, url).href, ...options }, 2 ** 24)
  const authorised = (path: string, options: Omit<HttpRequest, "url"> = {}) =>
    request(path, { ...options, headers: { authorization: `Bearer ${token}`, ...options.headers } })
  const get = async (path: string) => JSON.parse((await authorised(path)).body)
  return {
    url,
    token,
    request,
    authorised,
    get,
    async post(path: string, body: object = {}) {
      const reply = await authorised(path, { body: JSON.stringify(body) })
      return { status: reply.status, json: JSON.parse(reply.body) }
    },
    runs: async (job: string) => (await get(`/api/jobs/${job}/runs?limit=10000`)).runs,
    codes: async () => (await get("/api/check")).findings.map(({ subject, code }) => `${subject} ${code}`),
  }
}

/** The server in this process, on the sandbox's clock. */
export async function served(box: Sandbox, options: ServerOptions = {}) {
  const warnings: string[] = []
  const warn = (message: string) => void warnings.push(message)
  const server = await startServer({ cwd: box.dir, env: box.env, clock: box.now, port: 0, warn, ...options })
  onTestFinished(() => server.close())
  return { ...clientOf(server.url, server.token.login), server, warnings }
}

/** `stopgap serve`, as a user starts it. */
export async function serving(box: Sandbox, args: string[] = [], options?: StartOptions) {
  const process = box.start(["serve", "--port", "0", ...args], options)
  await eventually(() => expect(process.seen.stdout + process.seen.stderr).toContain("Config "))
  const link = new URL(/http\S+login\S+/.exec(process.seen.stdout)[0])
  onTestFinished(async () => {
    process.child.kill("SIGTERM")
    await process.ended
  })
  return { ...process, ...clientOf(link.origin, link.searchParams.get("token")) }
}
