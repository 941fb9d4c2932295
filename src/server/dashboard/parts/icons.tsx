import type { JSX } from "./frame.ts"

/** Strokes on a 16 by 16 grid. */
const ICONS = {
  job: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5ZM8 4.75V8l2.25 1.5",
  dataset:
    "M2.25 3.75a1 1 0 0 1 1-1h9.5a1 1 0 0 1 1 1v8.5a1 1 0 0 1-1 1h-9.5a1 1 0 0 1-1-1ZM2.25 6.25h11.5M6.25 6.25v7",
  screen: "M1.75 3.75a1 1 0 0 1 1-1h10.5a1 1 0 0 1 1 1v6.5a1 1 0 0 1-1 1H2.75a1 1 0 0 1-1-1ZM5.5 13.75h5",
  script: "M5.25 4.5 1.75 8l3.5 3.5M10.75 4.5l3.5 3.5-3.5 3.5",
  person:
    "M8 2.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5ZM2.75 13.75c.5-2.3 2.5-3.5 5.25-3.5s4.75 1.2 5.25 3.5",
  tick: "M3.5 8.5l3 3 6-7",
  alert: "M8 3.5v5.25M8 12v.25",
} as const

export type IconName = keyof typeof ICONS

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  )
}

/** A strip of slots with one missing. */
export function Logo({ dot }: { dot?: string }): JSX.Element {
  return (
    <svg class="logo" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" aria-hidden="true">
      <rect width="24" height="24" rx="6" fill="#1d2a33" />
      <path d="M6.5 7v10M17.5 7v10" stroke="#fff" stroke-width="3" stroke-linecap="round" />
      <circle cx="12" cy="16.4" r="2.1" fill={dot ?? "#4ade9a"} />
    </svg>
  )
}
