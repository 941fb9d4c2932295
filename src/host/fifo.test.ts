import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { type Consumer, openFifo } from "./fifo.ts"
import { pause } from "./pause.ts"
import { byEvents, byPolling } from "./pipe-watch.ts"

const WAYS = process.platform === "linux" ? { byEvents, byPolling } : { byPolling }

describe.each(Object.entries(WAYS))("a FIFO that is read %s", (_, watch) => {
  async function run(line: string, consume: Consumer) {
    const fifo = openFifo(join(sandbox().dir, "out"), watch)
    const child = spawn("sh", ["-c", line], { stdio: ["ignore", fifo.writeEnd, "ignore"] })
    fifo.start(consume)
    const [, signal] = await once(child, "exit")
    await fifo.drain()
    return signal
  }

  test.each([
    ["quick", () => undefined],
    ["slow", () => pause(1).then(() => true)],
  ])("gives a %s consumer all of a write that is larger than the pipe", async (_, answer) => {
    let bytes = 0
    await run("sleep 0.1; dd if=/dev/zero bs=1000000 count=1", (chunk) => {
      bytes += chunk.length
      return answer()
    })
    expect(bytes).toBe(1_000_000)
  })

  test("ends with SIGPIPE a writer whose output is no longer wanted", async () => {
    expect(await run("exec yes", async () => false)).toBe("SIGPIPE")
  })
})
