import { counted } from "./words.ts"

/** Milliseconds since 1970, UTC. */
export type Instant = number
/** Milliseconds. */
export type Duration = number
export type Clock = () => Instant

export const SECOND: Duration = 1000
export const MINUTE: Duration = 60 * SECOND
export const HOUR: Duration = 60 * MINUTE
export const DAY: Duration = 24 * HOUR
export const WEEK: Duration = 7 * DAY

const LONGEST_DURATION: Duration = 36_500 * DAY

const UNITS: readonly (readonly [spelling: RegExp, size: Duration])[] = [
  [/^(ms|millis(econds?)?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, WEEK],
]

/** "90s", "1h30m", "1.5 hours", "45 days". A bare number has no unit, and so no meaning. */
export function parseDuration(text: string): Duration | undefined {
  const trimmed = text.trim().toLowerCase()
  let total = 0
  let read = 0
  for (const [part, amount, unit = ""] of trimmed.matchAll(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/gy)) {
    const size = UNITS.find(([spelling]) => spelling.test(unit))?.[1]
    if (size === undefined) return undefined
    total += Number(amount) * size
    read += part.length
  }
  return read > 0 && read === trimmed.length && total <= LONGEST_DURATION ? Math.round(total) : undefined
}

/** As a config would spell it, exactly: "1h30m". */
export function spellDuration(duration: Duration): string {
  let rest = Math.round(duration)
  let text = ""
  for (const [unit, size] of Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 })) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`
    rest %= size
  }
  return text || "0s"
}

/** As a person would say it, rounded down: "3 days", "5 minutes". */
export function roughly(duration: Duration): string {
  if (duration >= 2 * DAY) return counted(Math.floor(duration / DAY), "day")
  if (duration >= HOUR) return counted(Math.floor(duration / HOUR), "hour")
  if (duration >= MINUTE) return counted(Math.floor(duration / MINUTE), "minute")
  return counted(Math.max(0, Math.floor(duration / SECOND)), "second")
}

export function ago(then: Instant, now: Instant): string {
  if (Math.abs(now - then) < 5 * SECOND) return "just now"
  return then < now ? `${roughly(now - then)} ago` : `in ${roughly(then - now)}`
}

/** ISO 8601 for JSON, where a missing time is null. */
export function isoTime(instant: Instant): string
export function isoTime(instant: Instant | null | undefined): string | null
export function isoTime(instant: Instant | null | undefined): string | null {
  return instant == null ? null : new Date(instant).toISOString()
}
