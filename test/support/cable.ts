import { once } from "node:events"
import { type AddressInfo, connect, createServer, type Socket } from "node:net"
import { onTestFinished } from "vitest"

/** A way to a server on loopback, which a test can cut. Use its `url` in place of the server's. */
export async function cable(serverUrl: string) {
  const url = new URL(serverUrl)
  const port = Number(url.port)
  const sockets = new Set<Socket>()
  let state: "whole" | "cut" | "silent" = "whole"
  let lastWords: string | undefined

  const relay = (from: Socket, to: Socket) => {
    sockets.add(from)
    from.on("error", () => {})
    from.on("data", (chunk) => state === "whole" && !to.destroyed && to.write(chunk))
    from.on("close", () => {
      sockets.delete(from)
      if (state !== "silent") to.end()
    })
  }
  const server = createServer({ noDelay: true }, (near) => {
    if (state === "cut") return near.destroy()
    const far = connect({ port, host: "127.0.0.1", noDelay: true })
    far.on("data", (chunk) => {
      if (!lastWords || !chunk.includes(lastWords)) return
      lastWords = undefined
      near.destroy()
    })
    relay(near, far)
    relay(far, near)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  url.port = String((server.address() as AddressInfo).port)

  const snap = () => {
    for (const socket of sockets) socket.destroy()
  }
  onTestFinished(() => {
    snap()
    server.close()
  })
  return {
    url: url.href,
    /** Closes the open connections. New ones get through. */
    snap,
    /** Closes the connection on which the server next says this, before the client hears it. */
    snapAt(words: string) {
      lastWords = words
    },
    cut() {
      state = "cut"
      snap()
    },
    /** Drops all that is sent, and tells neither end. */
    silence() {
      state = "silent"
    },
    mend() {
      state = "whole"
    },
  }
}
