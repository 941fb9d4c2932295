import { allowedChange, type Baseline, type Breach, learnedBounds, type VolumeRule } from "./volume.ts"

export interface AcceptedRange {
  readonly low?: number
  readonly high?: number
}

/** Where the next value may fall without a finding. `judge` is the rule in force, which knows whether it learns. */
export function acceptedRange(
  { min, max, maxChange }: VolumeRule,
  { accepted }: Baseline,
  judge: (value: number) => Breach | undefined,
): AcceptedRange {
  const bounds = learnedBounds(accepted)
  const learned = bounds && judge(bounds.high)?.declared === false ? bounds : undefined
  const last = accepted.at(-1)
  const step = (sign: number): number | undefined =>
    maxChange && last !== undefined ? last + sign * allowedChange(maxChange, last) : undefined
  const lows = [min, learned?.low, step(-1)].filter((bound) => bound !== undefined)
  const highs = [max, learned?.high, step(1)].filter((bound) => bound !== undefined)
  return {
    low: lows.length > 0 ? Math.max(...lows) : undefined,
    high: highs.length > 0 ? Math.min(...highs) : undefined,
  }
}
