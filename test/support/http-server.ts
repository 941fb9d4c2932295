import { once } from "node:events"
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"
import { onTestFinished } from "vitest"

export interface Received {
  method: string
  path: string
  headers: IncomingHttpHeaders
  body: string
}

export type Answer = (request: Received, response: ServerResponse) => unknown

/** An HTTP server on loopback that records each request. Set `answer` to change how it replies. */
export async function httpServer(answer: Answer = (_, response) => response.end("ok")) {
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => undefined)
    if (body === undefined) return
    const request = { method: incoming.method, path: incoming.url, headers: incoming.headers, body }
    handle.requests.push(request)
    handle.answer(request, response)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections())
  const handle = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [] as Received[],
    answer,
    close,
  }
  onTestFinished(async () => void (await close()))
  return handle
}
