import type { AgeLine } from "../../../core/age-line.ts"
import { spellDay } from "../../../core/calendar.ts"
import { counted } from "../../../core/words.ts"

const HEIGHT = 22
const PADDING = 8
/** An average for 12px text. `textLength` then fits the real font to it. */
const LETTER_WIDTH = 6.4
const COLOURS: Partial<Record<AgeLine["state"], string>> = { fresh: "#15794f", unknown: "#626b75" }
const TROUBLE = "#c1352b"

/** It holds the date too, which stays true if a proxy keeps the picture. */
function verdictOf({ state, newest, days }: AgeLine): string {
  if (state === "unknown") return "age unknown"
  if (!newest || days === null || state === "future-dated") return state
  const age = days <= 0 ? "today" : `${counted(days, "day")} ago`
  return `${state === "stale" ? "stale: " : ""}${spellDay(newest)}, ${age}`
}

export function badgeOf(name: string, age: AgeLine): string {
  const verdict = verdictOf(age)
  const widthOf = (text: string): number => Math.round(text.length * LETTER_WIDTH)
  const split = widthOf(name) + 2 * PADDING
  const width = split + widthOf(verdict) + 2 * PADDING
  return String(
    <svg xmlns="http://www.w3.org/2000/svg" width={width} height={HEIGHT} role="img">
      <title>{`${name}: ${age.sentence}`}</title>
      <rect width={width} height={HEIGHT} rx="5" fill={COLOURS[age.state] ?? TROUBLE} />
      <path d={`M${split} 0H5a5 5 0 0 0-5 5v12a5 5 0 0 0 5 5H${split}Z`} fill="#1d2a33" />
      <g fill="#fff" font-family="Inter, system-ui, sans-serif" font-size="12">
        <text x={PADDING} y="15" textLength={widthOf(name)} lengthAdjust="spacingAndGlyphs">
          {name}
        </text>
        <text x={split + PADDING} y="15" textLength={widthOf(verdict)} lengthAdjust="spacingAndGlyphs">
          {verdict}
        </text>
      </g>
    </svg>,
  )
}
