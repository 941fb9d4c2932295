import { performance } from "node:perf_hooks"
import { type Duration, SECOND } from "../core/time.ts"

const LOOK_EVERY: Duration = 2 * SECOND
const WORTH_RELEASING_BYTES = 3 * 2 ** 20
const QUIET_UTILISATION = 0.05
/** Each release is followed by a rest this many times as long as it took. */
const REST_FACTOR = 200

/** The inspector is Node's one way to ask for a collection that also shrinks the heap. This session opens no port. */
async function collectGarbage(): Promise<void> {
  const { Session } = await import("node:inspector/promises")
  const session = new Session()
  session.connect()
  await session.post("HeapProfiler.collectGarbage")
  setImmediate(() => session.disconnect())
}

/** V8 keeps the heap that a start or a burst needed. A server is mostly idle, so it gives that back once it is quiet. */
export function releaseMemoryWhenQuiet(): void {
  if (!process.features.inspector) return
  let kept = 0
  let since = performance.eventLoopUtilization()
  const look = async (): Promise<void> => {
    const began = performance.now()
    const isQuiet = performance.eventLoopUtilization(since).utilization < QUIET_UTILISATION
    if (isQuiet && process.memoryUsage.rss() > kept + WORTH_RELEASING_BYTES) {
      await collectGarbage()
      kept = process.memoryUsage.rss()
    }
    since = performance.eventLoopUtilization()
    setTimeout(look, Math.max(LOOK_EVERY, REST_FACTOR * (performance.now() - began))).unref()
  }
  setTimeout(look, LOOK_EVERY).unref()
}
