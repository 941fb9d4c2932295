import type { CursorOrder } from "../plan/job.ts"
import type { Instant } from "../time.ts"
import { byCodePoint, shortened } from "../words.ts"

/** Exact text, which means something only beside the version that it was read under. */
export interface Cursor {
  readonly value?: string
  readonly version?: string
}

export interface CursorState extends Cursor {
  /** The source's version, while it differs and nobody has resolved it. */
  readonly blocked?: { readonly version: string; readonly since: Instant }
}

export type CursorChoice =
  { readonly action: "keep" | "reset" } | { readonly action: "set"; readonly value: string }

/** Who decided what, kept for good. */
export interface CursorDecision {
  readonly action: CursorChoice["action"]
  readonly by: string
  readonly from: Cursor
  readonly to: Cursor
}

const FRACTION_DIGITS = 18
const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:[.,](\d+))?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i

function scaled(whole: bigint, fraction = ""): bigint {
  return (
    whole * 10n ** BigInt(FRACTION_DIGITS) +
    BigInt(fraction.padEnd(FRACTION_DIGITS, "0").slice(0, FRACTION_DIGITS))
  )
}

/** ISO 8601, UTC unless it says otherwise, or an epoch number. A Date alone would drop what is finer than a millisecond. */
function timestampRank(text: string): bigint | undefined {
  const [, epoch, epochFraction] = /^(\d+)(?:\.(\d+))?$/.exec(text) ?? []
  if (epoch) return scaled(BigInt(epoch), epochFraction)
  const [, day, clock = "00:00", seconds = ":00", fraction, zone = "Z"] = ISO_TIME.exec(text) ?? []
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(3).replace(":", "") || "00"}` : "Z"
  const instant = day ? Date.parse(`${day}T${clock}${seconds}${offset}`) : Number.NaN
  const isRealDay = day && !Number.isNaN(instant) && new Date(day).toISOString().startsWith(day)
  return isRealDay ? scaled(BigInt(instant / 1000), fraction) : undefined
}

function rank(order: "integer" | "timestamp", text: string): bigint | undefined {
  if (order === "timestamp") return timestampRank(text)
  return /^-?\d+$/.test(text) ? BigInt(text) : undefined
}

/** Why `value` cannot be a cursor of this order, as a clause. */
export function cursorFault(order: CursorOrder, value: string): string | undefined {
  if (order === "text" || order === "opaque" || rank(order, value) !== undefined) return undefined
  const expected = order === "integer" ? "an integer" : "a timestamp (ISO 8601, or an epoch number)"
  return `the cursor "${shortened(value, 200)}" is not ${expected}, as its order requires`
}

/** Opaque cursors have no order, and nor has one that was stored before the order was changed. */
function isBefore(order: CursorOrder, a: string, b: string): boolean {
  if (order === "opaque") return false
  if (order === "text") return byCodePoint(a, b) < 0
  const [first, second] = [rank(order, a), rank(order, b)]
  return first !== undefined && second !== undefined && first < second
}

export function laterCursor(order: CursorOrder, held: string | undefined, reported: string): string {
  return held !== undefined && isBefore(order, reported, held) ? held : reported
}

export function backwardsFault(
  order: CursorOrder,
  stored: string | undefined,
  proposed: string,
): string | undefined {
  if (stored === undefined || !isBefore(order, proposed, stored)) return undefined
  return `the cursor would move backwards, from ${stored} to ${proposed}`
}

export function isMismatch(stored: Cursor | undefined, version: string | undefined): boolean {
  return version !== undefined && stored?.version !== undefined && version !== stored.version
}

export function mismatchReason(stored: Cursor | undefined, version: string | undefined): string {
  return `the version changed from ${stored?.version} to ${version}`
}

export function blockedBy(stored: CursorState | undefined, version: string, now: Instant): CursorState {
  return stored?.blocked?.version === version ? stored : { ...stored, blocked: { version, since: now } }
}

/** Any choice ends a block, and puts the cursor under the version that caused it. */
export function decideCursor(
  stored: CursorState | undefined,
  choice: CursorChoice,
  by: string,
): CursorDecision {
  const from = { value: stored?.value, version: stored?.version }
  const value = choice.action === "set" ? choice.value : choice.action === "keep" ? from.value : undefined
  return { action: choice.action, by, from, to: { value, version: stored?.blocked?.version ?? from.version } }
}
