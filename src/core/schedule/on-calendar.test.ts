import { execFileSync, spawnSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { parseSchedule } from "./schedule.ts"

const STEPS = 8
const EVENTS = [
  ...["minutely", "hourly", "daily", "weekly", "monthly", "quarterly", "semiannually", "yearly"],
  ...["Mon..Fri 9:00", "Mon-Fri", "Wed, 17:48", "Sat,Sun *-*-* 08:05:40", "monday..wednesday,sun 12,13:1"],
  ...[
    "*:0/15",
    "*:*",
    "*:*:10/20",
    "1..5/2:00",
    "02:30",
    "*-*-* 2:0/20",
    "12-25",
    "*-02-29",
    "*-1/2-1,15 03:00",
  ],
  ...[
    "*-*~1",
    "*-02~03",
    "Mon *-05~07/1",
    "*-*~1..5/2",
    "*-*~9/4",
    "Fri *-*-13",
    "27..29-6-1",
    "2030/5-01-01",
  ],
  ...[
    "03:00 Asia/Tokyo",
    "daily UTC",
    "weekly Pacific/Auckland",
    "2026-11-01 10:00",
    "2020-01-01",
    "*-02-30",
  ],
]

/** systemd's next few times for each event. */
function systemdSlots(from: number, zone: string) {
  const options = [`--iterations=${STEPS}`, `--base-time=@${from / 1000}`]
  const output = execFileSync("systemd-analyze", ["calendar", ...options, ...EVENTS], {
    env: { PATH: process.env.PATH, TZ: zone },
    encoding: "utf8",
  })
  return output
    .split("\n\n")
    .map((block) => [...block.matchAll(/: \w{3} (\S+ \S+) UTC$/gm)].map(([, time]) => new Date(`${time}Z`)))
}

function ourSlots(event: string, from: number, zone: string) {
  const schedule = parseSchedule([event], zone)
  const slots: Date[] = []
  for (let slot = schedule.next(from); slot && slots.length < STEPS; slot = schedule.next(slot)) {
    slots.push(new Date(slot))
  }
  return slots
}

describe.skipIf(spawnSync("systemd-analyze", ["--version"]).error)("agrees with systemd-analyze", () => {
  test.each([
    ["UTC", "2026-06-01T12:34:56Z"],
    ["Europe/Berlin", "2026-03-29T00:20:00Z"],
    ["Europe/Berlin", "2026-10-24T23:50:00Z"],
    ["America/New_York", "2027-12-31T23:59:59Z"],
  ])("in %s from %s", (zone, time) => {
    const from = Date.parse(time)
    const theirs = systemdSlots(from, zone)
    expect(EVENTS.map((event) => [event, ourSlots(event, from, zone)])).toEqual(
      EVENTS.map((event, index) => [event, theirs[index]]),
    )
  })
})

test("a time inside the spring gap is skipped, where cron would move it", () => {
  const [first] = ourSlots("OnCalendar=02:30", Date.parse("2026-03-28T12:00Z"), "Europe/Berlin")
  expect(first).toEqual(new Date("2026-03-30T00:30Z"))
})

test.each(["25:00", "*-13-01", "Fri..Mon", "Mon 9", "*-*-* 1:2:3:4", "Mondy 09:00"])(
  "%j is refused",
  (event) => {
    expect(() => parseSchedule([event], "UTC")).toThrow()
  },
)

test("years far apart are reached in both directions, and nothing lies beyond them", () => {
  const schedule = parseSchedule(["2090,2020-06-15 12:00"], "UTC")
  const [first, last] = [Date.UTC(2020, 5, 15, 12), Date.UTC(2090, 5, 15, 12)]
  expect([schedule.next(first), schedule.previous(last)]).toEqual([last, first])
  expect([schedule.next(last), schedule.previous(first)]).toEqual([undefined, undefined])
})
