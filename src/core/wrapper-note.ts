import type { Origin } from "./job/run.ts"
import { DAY, type Duration } from "./time.ts"
import { shortened } from "./words.ts"

/** The header in which `run --ping` says what Healthchecks' protocol has no place for. */
export const WRAPPER_HEADER = "stopgap-run"

export interface WrapperNote extends Pick<Origin, "user" | "host"> {
  /** How long ago it happened. Two machines need not agree on the time. */
  readonly age: Duration
  readonly took: Duration
  /** The body starts with this many bytes of report lines. The rest is output, whatever it looks like. */
  readonly reportBytes: number
  /** Why the wrapper's own rules failed work that exited 0. */
  readonly unproven?: string
  /** The start of the output is left out. */
  readonly isCut?: boolean
  readonly isOverlap?: boolean
}

const LONGEST_TEXT = 500
const LARGEST_NUMBER = 3650 * DAY

export function spellWrapperNote(note: WrapperNote): string {
  const given = Object.entries(note).filter(([, value]) => value !== undefined && value !== false)
  return String(
    new URLSearchParams(given.map(([name, value]) => [name, shortened(String(value), LONGEST_TEXT)])),
  )
}

export function parseWrapperNote(header: string): WrapperNote {
  const fields = new URLSearchParams(header)
  const text = (name: keyof WrapperNote): string | undefined => fields.get(name)?.slice(0, LONGEST_TEXT)
  const number = (name: keyof WrapperNote): number =>
    Math.min(LARGEST_NUMBER, Math.max(0, Math.round(Number(text(name)) || 0)))
  return {
    user: text("user"),
    host: text("host"),
    age: number("age"),
    took: number("took"),
    reportBytes: number("reportBytes"),
    unproven: text("unproven"),
    isCut: fields.has("isCut"),
    isOverlap: fields.has("isOverlap"),
  }
}
