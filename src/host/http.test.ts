import { Socket } from "node:net"
import { expect, onTestFinished, test, vi } from "vitest"
import { httpServer } from "../../test/support/http-server.ts"
import { requestHttp } from "./http.ts"

test("posts a body and returns the reply, whatever its status", async () => {
  const server = await httpServer((_, response) => response.writeHead(503, { "x-why": "busy" }).end("später"))
  const reply = await requestHttp({ url: `${server.url}/in`, body: "grüß", headers: { "x-id": "7" } })
  expect(reply).toMatchObject({ status: 503, body: "später", isCut: false, headers: { "x-why": "busy" } })
  expect(server.requests).toMatchObject([
    { method: "POST", path: "/in", body: "grüß", headers: { "x-id": "7", "content-length": "6" } },
  ])
})

test("hangs up on a reply that is over the limit", async () => {
  const server = await httpServer((_, response) => response.write("x".repeat(100)))
  expect(await requestHttp({ url: server.url }, 10)).toMatchObject({ body: "x".repeat(10), isCut: true })
})

test("a reply that is cut off is an error", async () => {
  const server = await httpServer((_, response) =>
    response.writeHead(200, { "content-length": 100 }).write("half", () => response.destroy()),
  )
  await expect(requestHttp({ url: server.url })).rejects.toThrow("closed before the reply was complete")
})

test.each([
  ["headers", () => {}],
  ["body", (_, response) => response.write("a start")],
])("the timeout covers the wait for the %s", async (_, answer) => {
  const server = await httpServer(answer)
  await expect(requestHttp({ url: server.url, timeout: 100 })).rejects.toThrow("did not answer within 100ms")
})

test("a signal stops the request", async () => {
  const stop = new AbortController()
  const server = await httpServer(() => stop.abort())
  await expect(requestHttp({ url: server.url, signal: stop.signal })).rejects.toThrow("was stopped")
})

test("errors name the host and the cause, and nothing else of the URL", async () => {
  const server = await httpServer()
  await server.close()
  const { host } = new URL(server.url)
  await expect(requestHttp({ url: `http://me:hunter2@${host}/hook/s3cret` })).rejects.toThrow(
    new RegExp(`^The request to ${host} failed: the connection was refused.$`),
  )
  await expect(requestHttp({ url: "hook/s3cret" })).rejects.toThrow(/^The address is not an HTTP URL.$/)
})

test("redirects are followed only on request, and credentials stay with their origin", async () => {
  const other = await httpServer()
  const first = await httpServer(({ path }, response) =>
    response.writeHead(302, { location: path === "/" ? `${first.url}/moved` : other.url }).end(),
  )
  const request = { url: first.url.replace("//", "//me:pw@"), headers: { "x-key": "k", accept: "text/csv" } }
  expect((await requestHttp(request)).status).toBe(302)

  expect((await requestHttp({ ...request, redirects: 2 })).body).toBe("ok")
  expect(first.requests.at(-1).headers).toMatchObject({ "x-key": "k", authorization: "Basic bWU6cHc=" })
  expect(Object.keys(other.requests[0].headers).sort()).toEqual([
    "accept",
    "connection",
    "host",
    "user-agent",
  ])

  await expect(requestHttp({ ...request, redirects: 1 })).rejects.toThrow("redirected more than")
})

test("a kept connection that the server has dropped is replaced", async () => {
  const server = await httpServer((_, response) =>
    server.requests.length === 2 ? response.destroy() : response.end("ok"),
  )
  await requestHttp({ url: server.url })
  expect((await requestHttp({ url: server.url })).body).toBe("ok")
})

test("each of a host's addresses gets time for a distant handshake", async () => {
  const { url } = await httpServer()
  const connect = vi.spyOn(Socket.prototype, "connect")
  onTestFinished(() => connect.mockRestore())
  await requestHttp({ url })
  expect(connect.mock.calls.flat(2)[0].autoSelectFamilyAttemptTimeout).toBeGreaterThan(1000)
})
