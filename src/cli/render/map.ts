import { spellMoment, type Zone } from "../../core/calendar.ts"
import { groupBy } from "../../core/group.ts"
import type { DependencyMap, MapEdge, MapNode, MapState } from "../../core/map.ts"
import { ago, type Instant } from "../../core/time.ts"
import type { Absence, Loss } from "../../core/without.ts"
import { type Cell, table } from "./table.ts"
import { printable, type Tone } from "./terminal.ts"

const TONES: Readonly<Record<MapState, Tone>> = {
  ok: "good",
  failing: "bad",
  affected: "warning",
  fragile: "warning",
  unknown: "quiet",
}
/** Deeper branches are drawn at this depth, so that a long chain still fits. */
const DEEPEST_BRANCH = 24

interface Branch {
  readonly node: MapNode
  readonly edge?: MapEdge
  /** What goes before its own name, and before those of its children. */
  readonly lead: string
  readonly indent: string
}

function row({ node, edge, lead }: Branch, isRepeat: boolean): Cell[] {
  const { name, kind, state, codes, detail } = node
  const role = edge?.kind === "stands-in" ? "as stand-in" : edge?.kind === "mirrors" ? "a mirror" : ""
  const remark = [role, isRepeat ? "see above" : detail].filter(Boolean).join(", ")
  return [
    lead + name,
    { text: kind, tone: "quiet" },
    { text: codes.join(", ") || state, tone: TONES[state] },
    { text: remark, tone: "quiet" },
  ]
}

/** One tree from each person, job or dataset that nothing leads to. What is reached twice is spread out once. */
export function mapTree({ nodes, edges }: DependencyMap): string[] {
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const outOf = groupBy(edges, ({ from }) => from)
  const led = new Set(edges.map(({ to }) => to))
  const drawn = new Set<string>()
  const rows: Cell[][] = []
  for (const root of [...nodes.filter(({ id }) => !led.has(id)), ...nodes]) {
    if (drawn.has(root.id)) continue
    if (rows.length && (outOf.has(root.id) || /^[│ ├└]/.test(String(rows.at(-1)?.[0])))) rows.push([])
    const waiting: Branch[] = [{ node: root, lead: "", indent: "" }]
    for (let branch = waiting.pop(); branch; branch = waiting.pop()) {
      const { node, indent } = branch
      const isRepeat = drawn.has(node.id)
      rows.push(row(branch, isRepeat))
      drawn.add(node.id)
      for (const [index, edge] of (isRepeat ? [] : (outOf.get(node.id) ?? [])).toReversed().entries()) {
        const child = byId.get(edge.to)
        const [fork, stem] = index === 0 ? ["└─ ", "   "] : ["├─ ", "│  "]
        if (child)
          waiting.push({
            node: child,
            edge,
            lead: indent + fork,
            indent: (indent + stem).slice(-3 * DEEPEST_BRANCH),
          })
      }
    }
  }
  return table(rows, { widestCell: 200 })
}

const SHAPES: Readonly<Record<MapNode["kind"], readonly [string, string]>> = {
  person: ["([", "])"],
  job: ["[", "]"],
  dataset: ["[(", ")]"],
  reader: ["[/", "/]"],
}
const COLOURS: Readonly<Record<MapState, string>> = {
  ok: "fill:#dcfce7,stroke:#15803d",
  failing: "fill:#fee2e2,stroke:#b91c1c",
  affected: "fill:#ffedd5,stroke:#c2410c",
  fragile: "fill:#fef9c3,stroke:#a16207",
  unknown: "fill:#f3f4f6,stroke:#6b7280",
}
const ARROWS: Partial<Record<MapEdge["kind"], string>> = {
  "stands-in": "-. stands in .->",
  mirrors: "-. mirrored by .->",
  precedes: "-- then -->",
}

/** Mermaid reads quotes, tags and backticks inside a label, so all but plain characters go as entity codes. */
function label(text: string): string {
  return text.replace(/[^\p{L}\p{N} _.,-]/gu, (character) => `#${character.codePointAt(0)};`)
}

export function mermaid({ nodes, edges }: DependencyMap): string[] {
  const ids = new Map(nodes.map(({ id }, index) => [id, `n${index}`]))
  const lines = [
    ...nodes.map(
      ({ id, kind, name, state, codes }) =>
        `${ids.get(id)}${SHAPES[kind][0]}"${[name, ...codes].map(label).join("<br>")}"${SHAPES[kind][1]}:::${state}`,
    ),
    ...edges.map(({ from, to, kind }) => `${ids.get(from)} ${ARROWS[kind] ?? "-->"} ${ids.get(to)}`),
    ...Object.entries(COLOURS).map(([state, colours]) => `classDef ${state} ${colours},color:#111827`),
  ]
  return ["flowchart LR", ...lines.map((line) => `  ${line}`)]
}

function effectText({ kind, effect, rule }: Loss): string {
  if (effect === "stale")
    return rule ? `goes stale, by its ${rule}` : "goes stale unnoticed: it has no max_age"
  return effect === "stops" ? "stops" : kind === "job" ? "runs on old data" : "gets old data"
}

export function absenceLines({ name, losses, covered }: Absence, zone: Zone, now: Instant): string[] {
  const when = ({ at }: Loss): string => (at === undefined ? "" : `${spellMoment(at, zone)}, ${ago(at, now)}`)
  const rows = [
    ...losses.map((loss): Cell[] => [
      loss.name,
      { text: loss.kind, tone: "quiet" },
      { text: effectText(loss), tone: loss.effect === "starved" ? "warning" : "bad" },
      when(loss),
    ]),
    ...covered.map(({ job, by }): Cell[] => [
      job,
      { text: "job", tone: "quiet" },
      { text: `goes on: ${by} does it`, tone: "good" },
    ]),
  ]
  const isHarmless = !losses.some(({ kind }) => kind === "dataset")
  return [
    printable(`Without ${name}${isHarmless ? ", nothing goes stale" : ""}:`),
    ...table(rows, { indent: "  " }),
  ]
}
