import { DAY, type Duration, type Instant, roughly } from "./time.ts"

export interface Change {
  readonly by: string
  readonly at: Instant
}

/** One person's regular changes to one thing. */
export interface Habit {
  readonly person: string
  readonly changes: number
  /** How many changes there were in all. */
  readonly of: number
  /** The median gap between the days on which they changed it. */
  readonly every: Duration
  readonly lastAt: Instant
}

const FEWEST_DAYS = 3
const LEAST_SHARE = 0.8
const BOT = /\bbot\b|github.actions?|automat|dependabot|renovate|^(cron|ci|root|actions?)\b/i

function daysOf(changes: readonly Change[]): number[] {
  return [...new Set(changes.map(({ at }) => Math.floor(at / DAY)))].sort((a, b) => a - b)
}

/** Undefined when it has hardly changed; "others" when a bot or several people keep changing it. */
export function habitOf(all: readonly Change[]): Habit | "others" | undefined {
  // Whoever set the file up need not be who keeps it.
  const [first, ...later] = all.toSorted((a, b) => a.at - b.at)
  const changes = later.some(({ by }) => by === first?.by) ? all : later
  if (daysOf(changes).length < FEWEST_DAYS) return undefined
  const counts = new Map<string, number>()
  for (const { by } of changes) counts.set(by, (counts.get(by) ?? 0) + 1)
  const [person, count = 0] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? []
  if (!person || BOT.test(person) || count < LEAST_SHARE * changes.length) return "others"

  const theirs = changes.filter(({ by }) => by === person)
  const days = daysOf(theirs)
  const gaps = days
    .slice(1)
    .map((day, index) => day - (days[index] ?? day))
    .sort((a, b) => a - b)
  return {
    person,
    changes: count,
    of: all.length,
    every: (gaps[gaps.length >> 1] ?? 1) * DAY,
    lastAt: Math.max(...theirs.map(({ at }) => at)),
  }
}

/** "about every day", "about every 7 days". */
export function spellRhythm(every: Duration): string {
  return `about every ${every === DAY ? "day" : roughly(every)}`
}
