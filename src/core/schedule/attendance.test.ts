import { describe, expect, test } from "vitest"
import type { JobPlan } from "../plan/job.ts"
import { HOUR, MINUTE } from "../time.ts"
import { attendance } from "./attendance.ts"

/** "2T06:00" is that time on 2 January 2026, in UTC. */
const at = (time: string) => Date.parse(`2026-01-${time.replace(/^\dT/, "0$&")}Z`)

function judge(rules: Partial<JobPlan>, starts: string[], now: string, times: Record<string, string> = {}) {
  const job = { name: "backup", timezone: "UTC", schedule: [], expected: [], retries: 0, ...rules } as JobPlan
  const record = Object.fromEntries(Object.entries(times).map(([key, time]) => [key, at(time)]))
  return attendance(job, { watchedSince: at("1T00:00"), recentStarts: starts.map(at), ...record }, at(now))
}

const codes = (...args: Parameters<typeof judge>) => judge(...args).concerns.map(({ code }) => code)
const daily = { expected: ["0 6 * * *"] }

describe("missed", () => {
  test("opens ten minutes after the slot, and a late start closes it", () => {
    expect(judge(daily, ["1T06:00"], "2T06:09")).toEqual({ nextDueAt: at("2T06:00"), concerns: [] })
    expect(codes(daily, ["1T06:00"], "2T06:10")).toEqual(["missed"])
    expect(codes(daily, ["1T06:00", "2T09:13"], "2T09:14")).toEqual([])
  })

  test("the default grace is at most one interval, and a declared one is not", () => {
    expect(codes({ expected: ["* * * * *"] }, ["1T06:00"], "1T06:02")).toEqual(["missed"])
    expect(codes({ expected: ["* * * * *"], grace: 5 * MINUTE }, ["1T06:00"], "1T06:05")).toEqual([])
  })

  test("a job that never ran counts from when it was first seen", () => {
    expect(codes(daily, [], "2T05:00", { watchedSince: "1T07:00" })).toEqual([])
    expect(judge({ ...daily, host: "nas" }, [], "2T05:00").concerns[0]?.sentence).toBe(
      "It has never run on nas; the first run was due on 1 Jan 2026.",
    )
  })

  test("the sentence stays the same however much later it is asked", () => {
    for (const now of ["2T07:00", "30T23:00"]) {
      expect(judge({ ...daily, by: "buyer" }, ["1T06:00"], now).concerns[0]?.sentence).toBe(
        "The step due on 2 Jan 2026 has not been done by buyer.",
      )
    }
  })

  test("a slightly early start meets the slot, and a draft at midnight does not", () => {
    expect(judge(daily, ["2T05:59:55"], "2T12:00")).toEqual({ nextDueAt: at("3T06:00"), concerns: [] })
    expect(codes(daily, ["2T00:02"], "2T12:00")).toEqual(["missed"])
  })

  test("an expected interval counts from the last start, and a scheduled one has fixed slots", () => {
    expect(judge({ expected: ["every 3m"] }, ["1T06:01"], "1T06:02").nextDueAt).toBe(at("1T06:04"))
    expect(judge({ schedule: ["every 3m"] }, ["1T06:01"], "1T06:02").nextDueAt).toBe(at("1T06:03"))
    expect(codes({ expected: ["every 3m"] }, ["1T06:01"], "1T06:06:59")).toEqual([])
    expect(codes({ expected: ["every 3m"] }, ["1T06:01"], "1T06:07")).toEqual(["missed"])
  })

  test("a run lost on the day that London changes its clocks is a real miss", () => {
    const job = {
      name: "backup",
      timezone: "UTC",
      schedule: [],
      expected: ["20 1 * * *"],
    } as unknown as JobPlan
    const record = { watchedSince: 0, recentStarts: [Date.parse("2026-10-24T01:20Z")] }
    expect(attendance(job, record, Date.parse("2026-10-25T01:30Z")).concerns).toMatchObject([
      { code: "missed" },
    ])
  })

  test("a job without slots is never due", () => {
    expect(judge({ expected: ["@reboot"] }, [], "30T00:00")).toEqual({ concerns: [] })
  })
})

describe("after sleep", () => {
  const slept = { pausedAt: "2T02:00", resumedAt: "2T09:00" }

  test("a deadline that lies after the sleep stays where it was", () => {
    const job = { expected: ["50 12 * * *"] }
    expect(codes(job, ["1T12:50"], "2T12:59", slept)).toEqual([])
    expect(codes(job, ["1T12:50"], "2T13:00", slept)).toEqual(["missed"])
  })

  test("a slot slept through gets one fresh grace", () => {
    expect(codes(daily, ["1T06:00"], "2T09:09", slept)).toEqual([])
    expect(codes(daily, ["1T06:00"], "2T09:10", slept)).toEqual(["missed"])
  })

  test("what was missed before the sleep stays missed", () => {
    expect(codes(daily, [], "2T09:01", slept)).toEqual(["missed"])
  })

  test("a randomly delayed run is on time, but four days without one alert on a host that was mostly off", () => {
    const timer = { expected: ["daily"], grace: 6 * HOUR }
    expect(codes(timer, ["1T05:00"], "2T05:00")).toEqual([])
    expect(codes(timer, ["1T05:00"], "5T05:00", { pausedAt: "1T06:00", resumedAt: "5T05:00" })).toEqual([
      "missed",
    ])
  })
})

describe("overrunning", () => {
  const running = { runningSince: "1T06:00" }

  test("opens at the next slot plus grace", () => {
    expect(codes(daily, ["1T06:00"], "2T06:09", running)).toEqual([])
    expect(codes(daily, ["1T06:00"], "2T06:10", running)).toEqual(["missed", "overrunning"])
  })

  test("with a timeout, opens once every attempt should have been ended", () => {
    const job = { timeout: HOUR, retries: 1 }
    expect(codes(job, ["1T06:00"], "1T08:09", running)).toEqual([])
    expect(codes(job, ["1T06:00"], "1T08:11", running)).toEqual(["overrunning"])
  })
})

describe("zone-mismatch", () => {
  const job = { expected: ["0 8 * * *"] }
  const early = ["1T07:00:01", "2T07:00:02", "3T07:00:01"]

  test("replaces the daily miss of runs that come an hour early", () => {
    expect(judge(job, early, "3T12:00").concerns).toMatchObject([
      { code: "zone-mismatch", sentence: "The runs come 1 h early for a schedule read in UTC." },
    ])
  })

  test("survives a run by hand, and knows half hours", () => {
    const { concerns } = judge(job, ["1T13:30", "2T13:30", "2T16:47"], "3T12:00")
    expect(concerns.map(({ sentence }) => sentence)).toEqual([expect.stringContaining("5 h 30 m late")])
  })

  test("does not hide the job's death", () => {
    expect(codes(job, early, "4T07:10")).toEqual(["missed", "zone-mismatch"])
  })

  test("closes with the first punctual run", () => {
    expect(codes(job, [...early, "4T08:00"], "4T12:00")).toEqual([])
  })

  test("is not one late run, nor runs at scattered times, nor lateness within grace", () => {
    expect(codes(job, ["1T08:00", "2T09:00"], "2T12:00")).toEqual([])
    expect(codes(job, ["1T09:00", "2T10:00", "3T09:22"], "3T12:00")).toEqual([])
    expect(codes({ ...job, grace: 2 * HOUR }, ["1T09:00", "2T09:00"], "2T12:00")).toEqual([])
  })
})
