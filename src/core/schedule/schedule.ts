import type { Zone } from "../calendar.ts"
import { StopgapError } from "../errors.ts"
import { type Duration, type Instant, parseDuration, SECOND } from "../time.ts"
import { parseCron } from "./cron.ts"
import { parseOnCalendar } from "./on-calendar.ts"
import { patternSchedule } from "./pattern.ts"

/** The instants, or slots, at which something is due. Both searches leave out the instant that they start from. */
export interface Schedule {
  next(after: Instant): Instant | undefined
  previous(before: Instant): Instant | undefined
}

const LONGEST_EXPRESSION = 1000
/** A server that reloads its config for years must not keep every schedule that it ever saw. */
const MOST_REMEMBERED = 50_000

const remembered = new Map<string, Schedule>()

/**
 * The slots of any of these expressions: cron, `every 5m` or OnCalendar. Remembered, so call it freely.
 * Throws a `StopgapError` whose message is a clause.
 */
export function parseSchedule(expressions: readonly string[], zone: Zone): Schedule {
  const key = `${zone}\0${expressions.join("\0")}`
  const known = remembered.get(key)
  if (known) return known
  const schedule = anyOf(expressions.map((expression) => parseExpression(tidy(expression), zone)))
  if (remembered.size >= MOST_REMEMBERED) remembered.clear()
  remembered.set(key, schedule)
  return schedule
}

/** The length of `every 5m` or `every hour`; undefined for any other kind of expression. */
export function intervalOf(expression: string): Duration | undefined {
  const [, length] = /^\s*@?every\b\s*(.*)$/is.exec(expression) ?? []
  if (length === undefined) return undefined
  const interval = parseDuration(/^[a-z]/i.test(length) ? `1${length}` : length)
  if (interval === undefined) {
    throw new StopgapError(
      `"${expression}" needs a length with its unit, as in "every 5m" or "every 2 hours"`,
    )
  }
  if (interval < SECOND) throw new StopgapError(`"${expression}" is shorter than the least, "every 1s"`)
  return interval
}

/** `@reboot` is a schedule, but one without slots. */
export function isAtBoot(expression: string): boolean {
  return tidy(expression).toLowerCase() === "@reboot"
}

function tidy(expression: string): string {
  return expression.trim().replace(/\s+/g, " ")
}

function parseExpression(expression: string, zone: Zone): Schedule {
  if (expression === "") throw new StopgapError("the schedule is empty")
  if (expression.length > LONGEST_EXPRESSION) {
    throw new StopgapError(`a schedule may be ${LONGEST_EXPRESSION} characters long; write a list instead`)
  }
  if (isAtBoot(expression)) return anyOf([])
  const interval = intervalOf(expression)
  if (interval !== undefined) return intervalSchedule(interval)
  // No calendar event starts with @, or has three parts without a time of day or a name among them.
  if (/^(@|[\d*][^ :]* [\d*][^ :]* [\d*?L])/.test(expression))
    return patternSchedule(parseCron(expression), zone)
  const event = parseOnCalendar(expression.replace(/^OnCalendar ?= ?/i, ""))
  return patternSchedule(event.pattern, event.zone ?? zone)
}

/** Counted from 1970 in UTC, so that every node finds the same slots. */
function intervalSchedule(interval: Duration): Schedule {
  return {
    next: (after) => (Math.floor(after / interval) + 1) * interval,
    previous: (before) => (Math.ceil(before / interval) - 1) * interval,
  }
}

function anyOf(schedules: readonly Schedule[]): Schedule {
  if (schedules.length === 1 && schedules[0]) return schedules[0]
  return {
    next: (after) => earliest(schedules.map((schedule) => schedule.next(after))),
    previous: (before) => inOrder(schedules.map((schedule) => schedule.previous(before))).at(-1),
  }
}

export function earliest(instants: readonly (Instant | undefined)[]): Instant | undefined {
  return inOrder(instants)[0]
}

function inOrder(instants: readonly (Instant | undefined)[]): Instant[] {
  return instants.filter((instant) => instant !== undefined).sort((a, b) => a - b)
}
