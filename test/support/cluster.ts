import { setTimeout as sleep } from "node:timers/promises"
import { expect, onTestFinished } from "vitest"
import { HOUR } from "../../src/core/time.ts"
import { requestHttp } from "../../src/host/http.ts"
import { recentRuns } from "../../src/store/runs.ts"
import { cable } from "./cable.ts"
import { httpServer } from "./http-server.ts"
import { sandbox } from "./sandbox.ts"

export const PATIENTLY = { timeout: 90_000, interval: 100 }
const PING_KEY = "cluster-ping-key-0123456789"
/** No two machines agree on the time. */
const CLOCKS = { ash: 0, elm: 5 * HOUR, oak: -30 * HOUR }
const MOST_PINGS_A_NODE = 5000

export type Cluster = Awaited<ReturnType<typeof cluster>>
export type ClusterNode = Cluster["nodes"][number]

/** Three `serve` processes on one store, each with its own host name, home, clock and cable. They notify `phone`. */
export async function cluster(store: string, settings: object, files: Record<string, string> = {}) {
  const phone = await httpServer()
  const channels = { phone: { webhook: phone.url, timeout: "5s" } }
  const config = { ping_key: PING_KEY, notify: "phone", channels, ...settings }
  const box = sandbox({ "stopgap.yaml": JSON.stringify(config), ...files })
  box.env.STOPGAP_STORE = store

  async function startNode(host: keyof typeof CLOCKS, port = "0") {
    const way = await cable(store)
    box.at(Date.now() + CLOCKS[host])
    const env = { STOPGAP_HOST: host, HOME: box.path(host), STOPGAP_STORE: way.url }
    const started = box.start(["serve", "--port", port], { env })
    await expect.poll(() => started.seen.stdout || started.seen.stderr, PATIENTLY).toContain("Listening")
    const url = new URL(/http:\S+/.exec(started.seen.stdout)[0])
    return {
      ...started,
      host,
      port: url.port,
      cable: way,
      /** Resolves to the status, or to 0 when no answer comes. */
      ping: (path: string, body = "", timeout = 60_000) =>
        requestHttp({ url: `${url.origin}/ping/${PING_KEY}/${path}`, method: "POST", body, timeout }).then(
          ({ status }) => status,
          () => 0,
        ),
    }
  }

  const nodes = await Promise.all([startNode("ash"), startNode("elm"), startNode("oak")])
  const project = await box.open()
  return {
    box,
    project,
    phone,
    nodes,
    async restart(node: (typeof nodes)[number]) {
      nodes[nodes.indexOf(node)] = await startNode(node.host, node.port)
    },
    /** Oldest first. */
    runs: async (job: string) => (await recentRuns(project.store, job, 100_000)).reverse(),
    /** The ids of the notices that have arrived and name all of `words`. A replay has the same id. */
    told: (...words: string[]) =>
      new Set(
        phone.requests
          .filter(({ body }) => words.every((word) => body.includes(word)))
          .map(({ headers }) => headers["idempotency-key"]),
      ),
  }
}

/** Pings `job` on every node, each ping with a number of its own, until it is stopped. */
export function pingLoad({ nodes }: Cluster, job: string) {
  const acknowledged: number[] = []
  let sent = 0
  let isStopped = false
  const loops = nodes.map(async (_, index) => {
    for (let count = 0; count < MOST_PINGS_A_NODE && !isStopped; count++) {
      const number = ++sent
      if ((await nodes[index].ping(job, `note ${number}`, 2000)) === 200) acknowledged.push(number)
      await sleep(10)
    }
  })
  const stop = async () => {
    isStopped = true
    await Promise.all(loops)
  }
  onTestFinished(stop)
  return { acknowledged, stop }
}
