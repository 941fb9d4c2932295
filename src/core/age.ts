import { type Day, dayOf, daysBetween, spellDay, wallTime, type Zone } from "./calendar.ts"
import type { DatasetPlan } from "./plan/dataset.ts"
import { DAY, type Instant, MINUTE, roughly } from "./time.ts"
import { counted } from "./words.ts"

/** What is known of a dataset's age, whatever the time is now. */
export interface AgeFacts {
  /** Its `date` column, or else the last change of its file or of its contents. */
  readonly from: "column" | "file" | "contents"
  readonly oldest?: Instant
  /** Undefined when no row has a usable date. */
  readonly newest?: Instant
  /** Rows whose date is missing or is not one. */
  readonly undatedRows?: number
  /** A value that is not a date. */
  readonly example?: string
  /** What the values left open, such as "epoch seconds" or "times in Europe/Berlin". */
  readonly assumed?: readonly string[]
}

export type AgeState = "fresh" | "stale" | "empty" | "undated" | "future-dated"

export interface Age {
  readonly state: AgeState
  readonly oldest?: Day
  readonly newest?: Day
  /** Calendar days since `newest`, in the dataset's zone. */
  readonly days?: number
  /** "History stops at 3 Aug 2026, 74 days ago." */
  readonly sentence: string
  /** The same without the age, so that it stays the same from day to day. */
  readonly timeless: string
}

/** Clocks differ by this much without anything being wrong. */
const CLOCK_SKEW = 5 * MINUTE

function daysAgo(days: number, elapsed: number, isStale: boolean): string {
  if (days > 1) return `${counted(days, "day")} ago`
  if (isStale && elapsed > 0) return `${roughly(elapsed)} ago`
  return days === 1 ? "1 day ago" : "today"
}

/** A column of plain days says nothing of the hour, so its age is counted in whole days. */
function holdsDaysOnly({ from, oldest, newest }: AgeFacts, zone: Zone): boolean {
  return (
    from === "column" && [oldest, newest].every((at) => at !== undefined && wallTime(at, zone) % DAY === 0)
  )
}

function answer(state: AgeState, sentence: string): Age {
  return { state, sentence, timeless: sentence }
}

export function ageOf(
  dataset: Pick<DatasetPlan, "timezone" | "maxAge" | "date">,
  { rows, age: facts }: { readonly rows: number; readonly age: AgeFacts },
  now: Instant,
): Age {
  const { timezone, maxAge, date } = dataset
  if (rows === 0) return answer("empty", "It has no rows.")
  if (facts.newest === undefined) {
    const example = facts.example ? `; it holds values such as "${facts.example}"` : ""
    return answer("undated", `Column ${date} has no usable date in ${counted(rows, "row")}${example}.`)
  }

  const newest = dayOf(facts.newest, timezone)
  const days = daysBetween(newest, dayOf(now, timezone))
  const range = {
    oldest: facts.oldest === undefined ? undefined : dayOf(facts.oldest, timezone),
    newest,
    days,
  }
  if (facts.from === "column" && facts.newest > now + CLOCK_SKEW) {
    const assumed = facts.assumed?.length ? `, assuming ${facts.assumed.join(" and ")}` : ""
    return {
      ...range,
      ...answer("future-dated", `Its newest date, ${spellDay(newest)}, is in the future${assumed}.`),
    }
  }

  const isInDays = holdsDaysOnly(facts, timezone)
  const elapsed = isInDays ? days * DAY : now - facts.newest
  const isStale = maxAge !== undefined && elapsed > maxAge
  const stop = `History stops at ${spellDay(newest)}`
  return {
    ...range,
    state: isStale ? "stale" : "fresh",
    sentence: `${stop}, ${daysAgo(days, isInDays ? 0 : elapsed, isStale)}.`,
    timeless: `${stop}.`,
  }
}
