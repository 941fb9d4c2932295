import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { isoTime, MINUTE } from "../time.ts"
import { parseSchedule } from "./schedule.ts"
import { dueSlot, meeting, recentSlots } from "./slots.ts"

const at = Date.parse

function slots(expressions: string | string[], from: string, to: string, zone = "UTC") {
  const schedule = parseSchedule([expressions].flat(), zone)
  const found: number[] = []
  let slot = schedule.next(at(from) - 1)
  for (; slot !== undefined && slot < at(to); slot = schedule.next(slot)) found.push(slot)
  return found
}

const days = (expression: string) =>
  slots(expression, "2026-06-01", "2026-07-01").map((slot) => new Date(slot).getUTCDate())

describe("cron", () => {
  test("both day fields must match when either starts with a star", () => {
    expect(days("0 6 */2 * 1")).toEqual([1, 15, 29])
  })

  test("either day field may match when neither starts with a star", () => {
    expect(days("0 6 1-31/2 * 1")).toEqual([1, 3, 5, 7, 8, 9, 11, 13, 15, 17, 19, 21, 22, 23, 25, 27, 29])
  })

  test.each([
    ["0 6 * JUN sun", "0 6 * 6 7"],
    ["0 6 * * Mon-Fri", "0 6 * * 1,2,3,4,5"],
    ["0 6 * * sat-sun", "0 6 * * 0,6"],
    ["5/20 6 * * *", "5,25,45 6 * * *"],
    ["*/90 6 * * *", "0 6 * * *"],
    [" 00\t06  * * * ", "0 6 * * *"],
    ["@daily", "0 0 * * *"],
    ["@weekly", "0 0 * * 0"],
  ])("%j means %j", (written, plain) => {
    const expected = slots(plain, "2026-06-01", "2026-07-01")
    expect(expected).not.toEqual([])
    expect(slots(written, "2026-06-01", "2026-07-01")).toEqual(expected)
  })

  test.each(["@reboot", "0 0 30 2 *"])("%s has no slots", (expression) => {
    const schedule = parseSchedule([expression], "Europe/Berlin")
    expect([schedule.next(at("2026-01-01")), schedule.previous(at("2026-01-01"))]).toEqual([
      undefined,
      undefined,
    ])
  })

  test("a leap day is found years ahead", () => {
    expect(slots("0 0 29 2 *", "2096-03-01", "2105-01-01").map(isoTime)).toEqual(["2104-02-29T00:00:00.000Z"])
  })
})

describe("when Berlin changes its clocks", () => {
  const spring = ["2026-03-29T00:00+01:00", "2026-03-30T00:00+02:00", "Europe/Berlin"] as const
  const autumn = ["2026-10-25T00:00+02:00", "2026-10-26T00:00+01:00", "Europe/Berlin"] as const

  test("a fixed time has one slot on each day", () => {
    expect(slots("30 2 * * *", ...spring)).toEqual([at("2026-03-29T01:00Z")])
    expect(slots("30 2 * * *", ...autumn)).toEqual([at("2026-10-25T00:30Z")])
  })

  test.each([
    [spring, 46],
    [autumn, 50],
  ])("a wildcard stays evenly spaced", ([from, to, zone], count) => {
    const even = Array.from({ length: count }, (_, index) => at(from) + index * 30 * MINUTE)
    expect(slots("*/30 * * * *", from, to, zone)).toEqual(even)
  })

  test("the slot moved out of the gap is also found looking back", () => {
    const schedule = parseSchedule(["30 2 * * *"], "Europe/Berlin")
    expect(schedule.previous(at("2026-03-29T01:05Z"))).toBe(at("2026-03-29T01:00Z"))
  })
})

test("stepping forward and back visits the same slots", () => {
  const field = (most: number) => {
    const value = fc.integer({ min: 0, max: most })
    return fc.oneof(fc.constantFrom("*", "*/2", "*/7", "1-3", "2"), value.map(String))
  }
  const expression = fc.oneof(
    fc
      .tuple(field(59), field(23), field(6))
      .map(([minute, hour, weekday]) => `${minute} ${hour} * * ${weekday}`),
    fc.constantFrom("every 7m", "*:0/20", "02:15", "00:00:30", "*-*~1 02:30"),
  )
  const change = fc.constantFrom<[string, string]>(
    ["Europe/Berlin", "2026-03-29T01:00Z"],
    ["Europe/Berlin", "2026-10-25T01:00Z"],
    ["America/Santiago", "2026-04-05T03:00Z"],
    ["America/Santiago", "2026-09-06T04:00Z"],
    ["Australia/Lord_Howe", "2026-04-04T15:00Z"],
    ["Australia/Lord_Howe", "2026-10-03T15:30Z"],
  )
  const expressions = fc.array(expression, { minLength: 1, maxLength: 2 })
  const property = fc.property(expressions, change, fc.nat(240), (written, [zone, moment], minutes) => {
    const schedule = parseSchedule(written, zone)
    const start = at(moment) + (minutes - 150) * MINUTE + 1
    const forward = [schedule.next(start) as number]
    while (forward.length < 12) forward.push(schedule.next(forward.at(-1) as number) as number)
    expect(recentSlots(schedule, start, forward.at(-1) as number, 100)).toEqual(forward)
  })
  fc.assert(property, { seed: 1, numRuns: 250 })
})

test("an interval has the same slots wherever and whenever it is asked", () => {
  const expected = [at("2026-06-01T00:03Z"), at("2026-06-01T00:06Z")]
  expect(slots("every 3m", "2026-06-01T00:01Z", "2026-06-01T00:07Z")).toEqual(expected)
  expect(slots("Every 3 minutes", "2026-06-01T00:02:10Z", "2026-06-01T00:07Z", "Asia/Tokyo")).toEqual(
    expected,
  )
})

test("a list has the slots of all its members, once each", () => {
  const hours = slots(["0 6,12 * * *", "every 12h", "18:00"], "2026-06-01", "2026-06-02")
  expect(hours.map((slot) => new Date(slot).getUTCHours())).toEqual([0, 6, 12, 18])
})

test.each([
  ["0 25 * * *", 'the hour runs from 0 to 23, and cannot be "25"'],
  ["0 6 * *", "five fields"],
  ["*/5 * * * * *", "for seconds"],
  ["*/0 * * * *", "a step from 1 up"],
  ["0 22-2 * * *", "runs backwards"],
  ["0 0 L * *", 'cannot be "L"'],
  ["0 0 * * 1#2", 'cannot be "1#2"'],
  ["1,,2 * * * *", 'cannot be ""'],
  ["@dayly", "@daily"],
  ["every 5", "with its unit"],
  ["every 10ms", "every 1s"],
  ["06:00 Europe/Berln", "not a time zone"],
  ["sometimes", "is not cron"],
  [" ", "empty"],
])("%j is refused with its cause", (expression, cause) => {
  expect(() => parseSchedule([expression], "UTC")).toThrow(cause)
})

describe("slots", () => {
  const daily = parseSchedule(["0 6 * * *"], "UTC")

  test("a slot is due once, from its very instant", () => {
    const [yesterday, today] = [at("2026-06-01T06:00Z"), at("2026-06-02T06:00Z")]
    expect(dueSlot(daily, yesterday, today - 1)).toBeUndefined()
    expect(dueSlot(daily, yesterday, today)).toEqual({ slot: today })
    expect(dueSlot(daily, today, today + MINUTE)).toBeUndefined()
  })

  test("eight hours of sleep leave one due slot and one gap", () => {
    const due = dueSlot(
      parseSchedule(["* * * * *"], "UTC"),
      at("2026-06-01T01:00Z"),
      at("2026-06-01T09:00:20Z"),
    )
    const slot = at("2026-06-01T09:00Z")
    expect(due).toEqual({ slot, gap: { from: at("2026-06-01T01:01Z"), to: slot, slots: 480 } })
  })

  test("a gap of years is not counted to its end", () => {
    const due = dueSlot(parseSchedule(["every 1s"], "UTC"), at("2020-01-01"), at("2026-01-01"))
    expect(due?.gap?.slots).toBe(10_000)
  })

  test("a slightly early start meets the slot, and the punctual one after it is a repeat", () => {
    const [early, slot] = [at("2026-06-02T05:59:55Z"), at("2026-06-02T06:00Z")]
    expect(meeting(daily, early, at("2026-06-01T06:00Z"))).toEqual({ slot, repeat: false })
    expect(meeting(daily, slot, early)).toEqual({ slot, repeat: true })
  })
})
