import { StopgapError } from "../../core/errors.ts"
import { isAtBoot, parseSchedule } from "../../core/schedule/schedule.ts"
import { list, parsedText } from "./values.ts"

/** Whether a date exists does not depend on the zone, and UTC is the cheapest to ask. */
function checked(expression: string): string {
  const firstSlot = parseSchedule([expression], "UTC").next(0)
  if (firstSlot === undefined && !isAtBoot(expression)) {
    throw new StopgapError(`"${expression}" names a date that never comes`)
  }
  return expression.trim()
}

export const schedules = list(parsedText(checked, "a schedule"))
