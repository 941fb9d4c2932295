// Charts are SVG stretched to their box, with labels in HTML, so that they fit any width without a script.
import type { AcceptedRange } from "../../../core/accepted-range.ts"
import { dayOf, spellClock, spellDay, spellMoment, type Zone } from "../../../core/calendar.ts"
import { DAY, type Instant } from "../../../core/time.ts"
import { figure } from "../../../core/words.ts"
import type { JSX } from "./frame.ts"

export interface Point {
  readonly at: Instant
  readonly value: number
  readonly isFlagged?: boolean
  readonly href?: string
}

interface ChartProps {
  readonly title: string
  /** Oldest first, and at least one. */
  readonly points: readonly Point[]
  readonly zone: Zone
  readonly range?: AcceptedRange
  readonly spell?: (value: number) => string
  /** Rounds the top of the scale up to a value that reads well. */
  readonly ceiling?: (value: number) => number
}

/** A limit that is further than this above the data would flatten the line, and is left off the scale. */
const MOST_HEADROOM = 3

const rounded = (value: number): number => Math.round(value * 100) / 100
const spellNumber = (value: number): string => figure(rounded(value))

export function roundedUp(value: number): number {
  if (value <= 0) return 0
  const power = 10 ** Math.floor(Math.log10(value))
  return ([1, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power
}

/** From a value to its percentage of the way from `from` to `to`. */
function scale(from: number, to: number): (value: number) => number {
  return (value) =>
    from === to ? 50 : rounded(Math.min(100, Math.max(0, ((value - from) / (to - from)) * 100)))
}

function rangeText({ low, high }: AcceptedRange): string | undefined {
  if (high !== undefined)
    return `${spellNumber(Math.max(Math.min(0, high), low ?? 0))} to ${spellNumber(high)}`
  return low === undefined ? undefined : `${spellNumber(low)} or more`
}

export function Chart({
  title,
  points,
  zone,
  range = {},
  spell = spellNumber,
  ceiling = roundedUp,
}: ChartProps): JSX.Element {
  const values = points.map(({ value }) => value)
  const largest = Math.max(...values, range.low ?? 0)
  const isHighShown = range.high !== undefined && range.high <= largest * MOST_HEADROOM
  const top = ceiling(Math.max(largest, isHighShown ? (range.high ?? 0) : 0)) || 1
  const bottom = 0 - ceiling(-Math.min(...values))
  const [first, last] = [points[0]?.at ?? 0, points.at(-1)?.at ?? 0]
  const [x, y] = [scale(first, last), scale(top, bottom)]
  const line = points.map(({ at, value }) => `${x(at)},${y(value)}`).join(" ")
  const when = (at: Instant): string =>
    last - first < DAY ? spellClock(at, zone) : spellDay(dayOf(at, zone))
  const accepted = rangeText(range)
  const [bandTop, bandBottom] = [y(range.high ?? top), y(range.low ?? bottom)]
  return (
    <figure class="card chart">
      <figcaption>
        <span>{title}</span>
        <strong>{spell(values.at(-1) ?? 0)}</strong>
        {accepted && <span class="accepted">accepted: {accepted}</span>}
      </figcaption>
      <div class="y-axis" aria-hidden="true">
        {[top, (top + bottom) / 2, bottom].map((value) => (
          <span>{spell(value)}</span>
        ))}
      </div>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title}: ${spell(Math.min(...values))} to ${spell(Math.max(...values))}`}
      >
        <path class="grid" d="M0 0H100M0 50H100M0 100H100" />
        {accepted && (
          <rect
            class="band"
            x="0"
            width="100"
            y={bandTop}
            height={Math.max(0, rounded(bandBottom - bandTop))}
          />
        )}
        <polyline class="line" points={line} />
        {points.map(({ at, value, isFlagged, href }) => (
          <g
            class={isFlagged ? "point flagged" : "point"}
            data-tip={`${spellMoment(at, zone)}\n${spell(value)}`}
            data-href={href}
          >
            <path d={`M${x(at)} ${y(value)}h0`} />
            <path class="target" d={`M${x(at)} ${y(value)}h0`} />
          </g>
        ))}
      </svg>
      <div class="x-axis" aria-hidden="true">
        <span>{when(first)}</span>
        <span>{when(last)}</span>
      </div>
    </figure>
  )
}

/** The shape of two or more values, oldest first. A small change stays small. */
export function Sparkline({ values }: { values: readonly number[] }): JSX.Element {
  const [x, y] = [
    scale(0, values.length - 1),
    scale(Math.max(...values), Math.min(...values, Math.max(...values) / 2)),
  ]
  const line = values.map((value, index) => `${x(index)},${y(value)}`).join(" ")
  return (
    <svg class="sparkline" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
      <polyline class="line" points={line} />
    </svg>
  )
}
