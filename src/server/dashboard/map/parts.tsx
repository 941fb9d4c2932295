import type { MapNode, MapState } from "../../../core/map.ts"
import { subjectPath } from "../links.ts"
import type { JSX } from "../parts/frame.ts"
import { Icon, type IconName } from "../parts/icons.tsx"
import { toneOf } from "../standing.ts"
import { BOX, type Drawing } from "./layout.ts"

const STATES: Readonly<Record<MapState, string>> = {
  ok: "ok",
  failing: "in trouble",
  affected: "downstream of a finding",
  fragile: "at risk",
  unknown: "not seen yet",
}

function iconOf({ kind, detail }: MapNode): IconName {
  if (kind !== "reader") return kind
  return detail === "script" || detail === "person" ? detail : "screen"
}

export function aroundPath(id: string): string {
  return `/map?${new URLSearchParams({ around: id })}`
}

function withoutPath(name: string): string {
  return `/map?${new URLSearchParams({ without: name })}`
}

function pathOf({ id, kind, name }: MapNode): string {
  return subjectPath(kind, name) ?? (kind === "person" ? withoutPath(name) : aroundPath(id))
}

export function Box({
  node,
  to = pathOf(node),
  style,
}: {
  node: MapNode
  to?: string
  style?: string
}): JSX.Element {
  const { kind, name, state, codes, detail } = node
  const isOnlyOdd = state === "failing" && codes.every((code) => toneOf(code) === "warn")
  const remark = codes.join(", ") || (state === "affected" ? state : detail || kind)
  return (
    <a
      class={`box ${isOnlyOdd ? "fragile" : state} is-${kind}`}
      href={to}
      style={style}
      data-tip={[name, [kind, detail].filter(Boolean).join(": "), codes.join(", ") || STATES[state]].join(
        "\n",
      )}
    >
      <Icon name={iconOf(node)} />
      <span class="name">{name}</span>
      <small>{remark}</small>
    </a>
  )
}

export function Island({ drawing: { width, height, boxes, lines } }: { drawing: Drawing }): JSX.Element {
  const troubled = new Set(
    boxes
      .filter(({ node }) => node.state === "failing" || node.state === "affected")
      .map(({ node }) => node.id),
  )
  return (
    <div class="card island">
      <div style={`width:${width}px;height:${height}px`}>
        <svg width={width} height={height} aria-hidden="true">
          {lines.map(({ edge: { kind, from }, path }) => (
            <path class={`edge ${kind}${troubled.has(from) ? " troubled" : ""}`} d={path} />
          ))}
        </svg>
        {boxes.map(({ node, x, y }) => (
          <Box node={node} style={`left:${x}px;top:${y}px;width:${BOX.width}px;height:${BOX.height}px`} />
        ))}
      </div>
    </div>
  )
}

/** It also holds the arrowheads that the edges use. */
export function MapLegend(): JSX.Element {
  return (
    <div>
      <ul class="legend">
        {Object.entries(STATES).map(([state, words]) => (
          <li>
            <i class={`box ${state}`} />
            {words}
          </li>
        ))}
        <li>
          <i class="dashes" />
          mirror or stand-in
        </li>
      </ul>
      <svg class="unseen" aria-hidden="true">
        {["arrow", "troubled-arrow"].map((id) => (
          <marker
            id={id}
            viewBox="0 0 6 6"
            refX="5.5"
            refY="3"
            markerWidth="5"
            markerHeight="5"
            orient="auto"
          >
            <path d="M0 0 6 3 0 6Z" />
          </marker>
        ))}
      </svg>
    </div>
  )
}
