import { strictEqual } from "node:assert"
import { execFile } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { promisify } from "node:util"
import type { NewMessage } from "../../src/core/message.ts"
import { figure } from "../../src/core/words.ts"
import { openProject } from "../../src/open.ts"
import { SELF } from "../../src/package.ts"
import { queueMessages } from "../../src/store/messages.ts"
import { type Bench, type Comparison, race } from "../harness.ts"

/** A webhook's receiver, which counts the messages that arrive in order. */
interface Receiver {
  readonly url: string
  inOrder: number
}

const SENDS = 21

function start(argv: readonly string[], cwd: string, { env }: Bench): Promise<unknown> {
  return promisify(execFile)(argv[0] ?? "", argv.slice(1), { cwd, env })
}

function projectFor(receiver: Receiver, name: string, { dir }: Bench): string {
  const cwd = join(dir, name)
  mkdirSync(cwd)
  writeFileSync(join(cwd, "stopgap.yaml"), `channels: { posts: { webhook: "${receiver.url}" } }`)
  receiver.inOrder = 0
  return cwd
}

/** Milliseconds for each message, when `count` are waiting. */
async function drain(count: number, receiver: Receiver, bench: Bench): Promise<number> {
  const cwd = projectFor(receiver, `drain-${count}`, bench)
  const { store } = await openProject({ cwd, env: bench.env })
  const messages = Array.from(
    { length: count },
    (_, id): NewMessage => ({ channel: "posts", id: String(id), kind: "send", body: `Reply to post ${id}` }),
  )
  await store.transaction((tx) => queueMessages(tx, messages, Date.now()))
  await store.close()

  const { flush } = await race(1, { flush: () => start([...SELF, "outbox", "--flush"], cwd, bench) })
  strictEqual(receiver.inOrder, count)
  return flush / count
}

async function sendInLoop(receiver: Receiver, bench: Bench): Promise<Comparison> {
  const cwd = projectFor(receiver, "send", bench)
  let id = 0
  const times = await race(SENDS, {
    send: () => start([...SELF, "send", "posts", "--id", String(id++), "Thanks"], cwd, bench),
    node: () => start([process.execPath, "-e", "0"], cwd, bench),
  })
  strictEqual(receiver.inOrder, SENDS)
  return {
    work: "send: store one message and post it",
    unit: "ms",
    ours: times.send,
    reference: { name: "node -e 0", value: times.node },
  }
}

export default async function outbox(bench: Bench): Promise<Comparison[]> {
  const server = createServer((request, response) => {
    if (request.headers["webhook-id"] === String(receiver.inOrder)) receiver.inOrder++
    request.resume().on("end", () => response.end())
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const receiver: Receiver = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, inOrder: 0 }
  const many = bench.size === "full" ? 100_000 : 10_000
  try {
    const draining: Comparison = {
      work: `drain ${figure(many)} messages, each`,
      unit: "ms",
      ours: await drain(many, receiver, bench),
      reference: { name: `of ${figure(many / 10)}`, value: await drain(many / 10, receiver, bench) },
      goal: { atMost: 1.2 },
    }
    return [draining, await sendInLoop(receiver, bench)]
  } finally {
    server.close()
  }
}
