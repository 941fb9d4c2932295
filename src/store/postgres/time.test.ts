import { afterEach, beforeEach, expect, test, vi } from "vitest"
import { HOUR, MINUTE } from "../../core/time.ts"
import { DatabaseTime } from "./time.ts"

const T = Date.parse("2026-08-03T06:00:00Z")
const STARTED = T - HOUR

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance", "Date"] }))
afterEach(() => void vi.useRealTimers())

function read(time: DatabaseTime, now: number, delay = 0) {
  return time.follow(async () => {
    vi.advanceTimersByTime(delay)
    return { now, startedAt: STARTED }
  })
}

async function following() {
  const time = new DatabaseTime()
  await read(time, T)
  return time
}

test("runs on between readings, whatever this machine's clock is set to", async () => {
  const time = await following()
  vi.setSystemTime(0)
  vi.advanceTimersByTime(MINUTE)
  expect([time.now(), time.reachableSince()]).toEqual([T + MINUTE, STARTED])
})

test("an answer that is read late does not set it back", async () => {
  const time = await following()
  await read(time, T + 1, MINUTE)
  expect(time.now()).toBe(T + MINUTE)
})

test("follows the server's clock when that is set back", async () => {
  const time = await following()
  await read(time, T - MINUTE)
  expect(time.now()).toBe(T - MINUTE)
})

test("a leap forward counts as an outage, so that it ends no lease at once", async () => {
  const time = await following()
  await read(time, T + HOUR)
  expect([time.now(), time.reachableSince()]).toEqual([T + HOUR, T + HOUR])
})

test("an outage lasts until the next reading", async () => {
  const time = await following()
  time.noteOutage()
  vi.advanceTimersByTime(MINUTE)
  expect(time.reachableSince()).toBe(T + MINUTE)
  await read(time, T + MINUTE)
  vi.advanceTimersByTime(MINUTE)
  expect(time.reachableSince()).toBe(T + MINUTE)
})
