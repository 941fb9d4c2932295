import type { Bench, Comparison } from "../harness.ts"
import { comparePings } from "../pings.ts"

export default function pings(bench: Bench): Promise<Comparison[]> {
  return comparePings(bench, { goal: 8 })
}
