import type { Instant } from "./time.ts"
import { figure } from "./words.ts"

/** The one rule behind a dataset's `rows` and a job's `counts`. */
export interface VolumeRule {
  readonly min?: number
  readonly max?: number
  /** Against the last accepted value. */
  readonly maxChange?: { readonly amount: number; readonly unit: "percent" | "count" }
}

export interface Breach {
  readonly code: "swollen" | "shrunk"
  readonly value: number
  /** Finishes "492 is …": "above the max of 200". */
  readonly because: string
  /** A declared rule fails an audit; the learned one only opens a finding. */
  readonly declared: boolean
}

export interface Baseline {
  /** Oldest first. */
  readonly accepted: readonly number[]
  readonly flagged?: Breach & { readonly since: Instant }
}

export const NO_BASELINE: Baseline = { accepted: [] }

const VALUES_NEEDED = 3
const VALUES_KEPT = 14
/** Small numbers double all the time, so a change must also be this large. */
const LEAST_NOTABLE_CHANGE = 10

/** Stands in where the record is out of reach: the present size is taken for the usual one. */
export function baselineAround(value: number): Baseline {
  return value ? { accepted: Array(VALUES_NEEDED).fill(value) } : NO_BASELINE
}

export function allowedChange(maxChange: NonNullable<VolumeRule["maxChange"]>, from: number): number {
  return maxChange.unit === "percent" ? (Math.abs(from) * maxChange.amount) / 100 : maxChange.amount
}

function declaredBreach(
  { min, max, maxChange }: VolumeRule,
  previous: number | undefined,
  value: number,
): Breach | undefined {
  const breach = (code: Breach["code"], because: string): Breach => ({ code, value, because, declared: true })
  if (min !== undefined && value < min) return breach("shrunk", `below the min of ${figure(min)}`)
  if (max !== undefined && value > max) return breach("swollen", `above the max of ${figure(max)}`)
  if (!maxChange || previous === undefined) return undefined
  if (Math.abs(value - previous) <= allowedChange(maxChange, previous)) return undefined
  const limit = `${figure(maxChange.amount)}${maxChange.unit === "percent" ? "%" : ""}`
  return breach(
    value > previous ? "swollen" : "shrunk",
    `more than ${limit} away from the last accepted ${figure(previous)}`,
  )
}

/** The learned rule flags a value at or beyond either bound. */
export function learnedBounds(accepted: readonly number[]): { low: number; high: number } | undefined {
  if (accepted.length < VALUES_NEEDED) return undefined
  const smallest = Math.min(...accepted)
  const largest = Math.max(...accepted)
  return {
    low: Math.min(smallest / 2, smallest - LEAST_NOTABLE_CHANGE),
    high: Math.max(largest * 2, largest + LEAST_NOTABLE_CHANGE),
  }
}

function learnedBreach(accepted: readonly number[], value: number): Breach | undefined {
  const bounds = learnedBounds(accepted)
  if (!bounds || (value > bounds.low && value < bounds.high)) return undefined
  const usual = [...new Set([Math.min(...accepted), Math.max(...accepted)])].map(figure).join(" to ")
  return value >= bounds.high
    ? { code: "swollen", value, because: `far above the usual ${usual}`, declared: false }
    : { code: "shrunk", value, because: `far below the usual ${usual}`, declared: false }
}

/** `isFlow`: the value counts new arrivals, which come and go, so nothing is learned from it. */
export function judgeVolume(
  rule: VolumeRule,
  baseline: Baseline,
  value: number,
  isFlow = false,
): Breach | undefined {
  const isLearned = !isFlow && rule.max === undefined && !rule.maxChange && !(rule.min === 0 && value === 0)
  return (
    declaredBreach(rule, baseline.accepted.at(-1), value) ??
    (isLearned ? learnedBreach(baseline.accepted, value) : undefined)
  )
}

/** A flagged value never joins the baseline, however often it comes back. */
export function takeValue(
  baseline: Baseline,
  value: number,
  breach: Breach | undefined,
  now: Instant,
): Baseline {
  if (!breach) return { accepted: [...baseline.accepted, value].slice(-VALUES_KEPT) }
  const since = baseline.flagged?.code === breach.code ? baseline.flagged.since : now
  return { accepted: baseline.accepted, flagged: { ...breach, since } }
}

export function acceptFlagged(baseline: Baseline): Baseline {
  const { flagged } = baseline
  return flagged ? takeValue(baseline, flagged.value, undefined, flagged.since) : baseline
}
