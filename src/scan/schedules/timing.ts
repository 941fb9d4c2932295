import { messageOf } from "../../core/errors.ts"
import { isAtBoot, parseSchedule } from "../../core/schedule/schedule.ts"
import { type Duration, type Instant, WEEK } from "../../core/time.ts"

/** Why Stopgap cannot read these schedules, as a clause. */
export function scheduleProblem(schedules: readonly string[]): string | undefined {
  try {
    parseSchedule(schedules, "UTC")
    return undefined
  } catch (error) {
    return messageOf(error)
  }
}

/** The schedules that a job can be held to. */
export function expectable(schedules: readonly string[]): string[] {
  return schedules.filter((schedule) => !isAtBoot(schedule) && !scheduleProblem([schedule]))
}

/** The longest wait between two runs, over a week or three runs, so that nights and weekends count. */
export function longestWait(schedules: readonly string[], now: Instant): Duration | undefined {
  const schedule = parseSchedule(expectable(schedules), "UTC")
  let longest: Duration | undefined
  for (
    let slot = schedule.next(now), runs = 0;
    slot !== undefined && (runs < 3 || slot < now + WEEK) && runs < 20_000;
    runs++
  ) {
    const next = schedule.next(slot)
    if (next !== undefined) longest = Math.max(longest ?? 0, next - slot)
    slot = next
  }
  return longest
}
