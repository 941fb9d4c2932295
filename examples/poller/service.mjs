// A small forum, in memory. It stands in for whatever you poll.
import { once } from "node:events"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"

const PAGE_SIZE = 3

export async function startService(port, clock = Date.now) {
  const posts = []
  const replies = new Map()
  let rules = "v1"
  let losesNextAnswer = false

  const routes = {
    "GET /rules": () => rules,
    "PUT /rules": ({ body }) => {
      rules = body
    },
    "GET /posts": ({ query }) =>
      posts.filter(({ at, id }) => `${at}/${id}` > (query.get("after") ?? "")).slice(0, PAGE_SIZE),
    "POST /posts": ({ body }) => {
      const at = new Date(clock()).toISOString()
      for (const text of body.split("\n"))
        posts.push({ at, id: String(posts.length + 1).padStart(6, "0"), text })
    },
    "GET /replies": () => [...replies.values()],
    "POST /replies": ({ body, request }) => {
      const id = request.headers["idempotency-key"]
      const earlier = replies.get(id)
      replies.set(id, { id, text: earlier?.text ?? body, received: (earlier?.received ?? 0) + 1 })
      if (losesNextAnswer) request.socket.destroy()
      losesNextAnswer = false
    },
    "POST /lose-next-answer": () => {
      losesNextAnswer = true
    },
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://forum")
    const route = routes[`${request.method} ${pathname}`]
    const body = await text(request).catch(() => undefined)
    if (!route || body === undefined) return response.writeHead(404).end()
    response.end(JSON.stringify(route({ request, query, body }) ?? "ok"))
  })
  await once(server.listen(port, "127.0.0.1"), "listening")
  return { url: `http://127.0.0.1:${server.address().port}`, server }
}
