import { expect, test } from "vitest"
import { HOUR, MINUTE, SECOND } from "./time.ts"
import { type SweepRecord, served, ticked, unwatchedConcern } from "./watchfulness.ts"

const afterTicksAt = (...minutes: number[]): SweepRecord =>
  minutes.reduce((record, minute) => ticked(record, minute * MINUTE), undefined)

test("eight hours without a tick are one pause", () => {
  expect(afterTicksAt(0, 1, 2, 482, 483)).toEqual({
    lastAt: 483 * MINUTE,
    interval: MINUTE,
    pausedAt: 2 * MINUTE,
    resumedAt: 482 * MINUTE,
  })
})

test("an hourly tick is neither downtime nor unwatched", () => {
  const record = afterTicksAt(0, 60, 120)
  expect(record).toEqual({ lastAt: 2 * HOUR, interval: HOUR })
  expect(unwatchedConcern(record, 0, 3 * HOUR)).toBeUndefined()
  expect(unwatchedConcern(record, 0, 5 * HOUR)?.code).toBe("unwatched")
})

test("a tick by hand does not make the next hourly one look like downtime", () => {
  expect(afterTicksAt(0, 60, 61, 120).resumedAt).toBeUndefined()
})

test("a tick that has become hourly is taken for downtime only once", () => {
  expect(afterTicksAt(0, 1, 2, 62, 122, 182)).toMatchObject({ interval: HOUR, resumedAt: 62 * MINUTE })
})

test("a server's pause begins at the last sweep that it or anyone made", () => {
  const earlier = { lastAt: 10 * SECOND }
  expect(served(earlier, HOUR, SECOND, 17 * SECOND)).toMatchObject({ pausedAt: 17 * SECOND, resumedAt: HOUR })
  expect(served(earlier, HOUR, SECOND, 0).pausedAt).toBe(10 * SECOND)
  expect(served(undefined, HOUR, SECOND, 0)).toEqual({ lastAt: HOUR, interval: SECOND })
})
