import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { planFromObject } from "../../config/parse.ts"
import { HOUR } from "../time.ts"
import { dueNow, nextDueAt } from "./due.ts"
import type { JobState } from "./state.ts"

const at = (clock: string) => Date.parse(`2026-10-16T${clock}Z`)
const machine = { host: "nas", bootedAt: 0 }
const jobOf = (entry: object) =>
  planFromObject({ jobs: { up: {}, job: { run: "true", ...entry } } }, { dir: "/", hostZone: "UTC" }).jobs.job
const watched = (more: JobState = {}): JobState => ({
  watched: { schedule: "", since: at("00:00") },
  ...more,
})

describe("a schedule", () => {
  const job = jobOf({ schedule: "0 6 * * *" })

  test("is due from its slot until that is claimed", () => {
    expect(dueNow(job, watched(), machine, at("05:59:59"))).toBeUndefined()
    expect(dueNow(job, watched(), machine, at("06:00"))).toEqual({ claim: { slot: at("06:00") } })
    expect(dueNow(job, watched({ lastSlot: at("06:00") }), machine, at("06:01"))).toBeUndefined()
  })

  test("owes nothing from before it was seen", () => {
    expect(dueNow(job, {}, machine, at("09:00"))).toBeUndefined()
  })

  test("is not caught up once a person has run it since the slot", () => {
    expect(dueNow(job, watched({ recentStarts: [at("08:00")] }), machine, at("09:00"))).toBeUndefined()
  })

  test("runs only the latest of 480 slots that passed in sleep", () => {
    expect(dueNow(jobOf({ schedule: "every 1m" }), watched(), machine, at("08:00:30"))).toEqual({
      claim: { slot: at("08:00") },
      gap: { from: at("00:01"), to: at("08:00"), slots: 480 },
    })
  })

  test("at boot is due once for each boot", () => {
    const atBoot = jobOf({ schedule: "@reboot" })
    const rebooted = { ...machine, bootedAt: at("07:00:20") }
    expect(dueNow(atBoot, watched(), machine, at("07:01"))).toBeUndefined()
    expect(dueNow(atBoot, watched(), rebooted, at("07:01"))?.claim).toEqual({ slot: at("07:00") })
    expect(dueNow(atBoot, watched({ lastSlot: at("07:00") }), rebooted, at("07:02"))).toBeUndefined()
  })
})

test.each([
  ["is only expected", { expected: "every 1m" }],
  ["is pinned to another host", { schedule: "every 1m", host: "laptop" }],
  ["has nothing to run", { schedule: "every 1m", run: undefined }],
])("a job that %s is never started", (_, entry) => {
  expect(dueNow(jobOf(entry), watched(), machine, at("09:00"))).toBeUndefined()
})

describe("retry_every", () => {
  const job = jobOf({ expected: "0 7 * * *", once_per: "day", final_after: "07:00", retry_every: "1h" })
  const tried = (clock: string, result?: "real" | "placeholder") =>
    watched({
      recentStarts: [at(clock)],
      synced: result && [
        { period: "2026-10-16", startedAt: at(clock), isPlaceholder: result === "placeholder" },
      ],
    })

  test.each([
    ["a failure", tried("07:00"), at("08:00")],
    ["a placeholder", tried("07:00", "placeholder"), at("08:00")],
    ["a result from before the cutoff", tried("00:02", "real"), at("07:00")],
    ["a final result", tried("07:00", "real"), undefined],
    ["no attempt", watched(), undefined],
    ["a failure too late for another try that day", tried("23:30"), undefined],
  ])("after %s", (_, state, next) => {
    expect(nextDueAt(job, state, machine, at("07:00"))).toBe(next)
  })

  test("does not start the next day's work after a night's sleep", () => {
    expect(dueNow(job, tried("07:00"), machine, at("07:00") + 20 * HOUR)).toBeUndefined()
  })
})

test("the time to ask next is exactly when something becomes due", () => {
  const entries = fc.constantFrom(
    { schedule: "every 7m" },
    { schedule: ["30 2 * * *", "@reboot"] },
    { schedule: "0 */5 * * *", once_per: "day", retry_every: "90m" },
    { after: "up" },
  )
  const times = fc.integer({ min: at("00:00"), max: at("23:59") })
  fc.assert(
    fc.property(entries, times, times, times, fc.boolean(), (entry, started, bootedAt, now, isAfter) => {
      const job = jobOf(entry)
      const state = watched({ recentStarts: [started], dueAfter: isAfter ? { job: "up", at: 0 } : undefined })
      const here = { ...machine, bootedAt }
      const next = nextDueAt(job, state, here, now) ?? Number.POSITIVE_INFINITY
      expect(dueNow(job, state, here, now) !== undefined).toBe(next <= now)
    }),
  )
})
