// When the new system's date and person are those of the old, though it spells them its own way.
import { type Day, dayOf, type Zone } from "../calendar.ts"
import type { Moment } from "../spelling/moment.ts"
import { MINUTE } from "../time.ts"

/** How one system's closing dates are read. */
export interface Dating {
  readonly zone: Zone
  read(text: string): Moment | undefined
}

const ISO_DAY = /^\d{4}-\d\d-\d\d/

export function closingDay(text: string, { zone, read }: Dating): Day {
  const moment = text.length === 10 && ISO_DAY.test(text) ? undefined : read(text)
  return moment ? dayOf(moment.at, zone) : text
}

/** A time near midnight falls on another day in UTC, and a migration may have kept either. */
function daysOf(text: string, moment: Moment, zone: Zone): Day[] {
  const written = ISO_DAY.exec(text) ?? []
  return [dayOf(moment.at, zone), ...written, ...(moment.hasZone ? [dayOf(moment.at, "UTC")] : [])]
}

export function isSameDay(old: string, oldDating: Dating, now: string, newDating: Dating): boolean {
  if (old === now || (ISO_DAY.test(old) && now.startsWith(old.slice(0, 10)))) return true
  const [was, is] = [oldDating.read(old), newDating.read(now)]
  if (!was || !is) return false
  const days = daysOf(old, was, oldDating.zone)
  return (
    Math.abs(was.at - is.at) < MINUTE || daysOf(now, is, newDating.zone).some((day) => days.includes(day))
  )
}

const folded = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/^@| <[^<>]*>$/g, "")
    .replace(/\s+/g, " ")

/** Letter case, spacing, a leading @ and a trailing <address> make no other person. */
export function samePerson(people: Readonly<Record<string, string>>): (old: string, now: string) => boolean {
  const renamed = new Map(Object.entries(people).map(([old, now]) => [folded(old), folded(now)]))
  return (old, now) => [folded(old), renamed.get(folded(old))].includes(folded(now))
}
