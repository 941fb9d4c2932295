import { type Day, spellDay } from "../calendar.ts"
import { counted, figure } from "../words.ts"

/** What a system says of an id. */
export interface Standing {
  readonly state: "open" | "closed"
  /** As it was written, where that is no date. */
  readonly closedOn: Day | null
  readonly closedBy: string | null
}

/** One line of the id map. */
export interface Answer extends Standing {
  readonly oldId: string
  /** Null only before retirement, for an id that has not moved. */
  readonly newId: string | null
  readonly title: string | null
}

export function spellClosingDay(day: string): string {
  return /^\d{4}-\d\d-\d\d$/.test(day) && !Number.isNaN(Date.parse(day)) ? spellDay(day) : day
}

/** "closed on 4 Mar 2026, by owner". */
export function spellStanding({ state, closedOn, closedBy }: Standing): string {
  const details = [closedOn && `on ${spellClosingDay(closedOn)}`, closedBy && `by ${closedBy}`]
  return `${state} ${details.filter(Boolean).join(", ")}`.trim()
}

export function spellAnswered(ids: number, closed: number): string {
  return `The new system answers for ${counted(ids, "id")}: ${figure(closed)} closed and ${figure(ids - closed)} open.`
}

export function spellAnswer(answer: Answer): string {
  const { oldId, newId } = answer
  return `${oldId} ${newId === null ? "has no new id" : `is ${newId}`}: ${spellStanding(answer)}.`
}
