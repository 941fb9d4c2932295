import type { Node } from "../../../core/graph.ts"
import { own } from "../../../core/names.ts"
import type { Plan } from "../../../core/plan/plan.ts"
import { figure } from "../../../core/words.ts"
import { Chip } from "./basics.tsx"
import type { JSX } from "./frame.ts"

const MOST_SHOWN = 12

/** Undefined when there are none, so that their label is left out too. */
export function chipsOf({ readers }: Plan, nodes: readonly Node[]): JSX.Element | undefined {
  if (nodes.length === 0) return undefined
  return (
    <span class="chips">
      {nodes.slice(0, MOST_SHOWN).map(({ kind, name }) => (
        <Chip kind={kind === "reader" ? (own(readers, name)?.kind ?? "screen") : kind} name={name} />
      ))}
      {nodes.length > MOST_SHOWN && `and ${figure(nodes.length - MOST_SHOWN)} more`}
    </span>
  )
}
