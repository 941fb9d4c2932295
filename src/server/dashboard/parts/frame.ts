import { createContext, useContext } from "hono/jsx"
import type { Zone } from "../../../core/calendar.ts"
import type { Instant } from "../../../core/time.ts"

export type { JSX } from "hono/jsx/jsx-runtime"

/** What every part of a page may ask for. */
export interface Frame {
  readonly now: Instant
  readonly zone: Zone
  /** A file that is read later, with no server behind it: nothing links, and no age is fixed in words. */
  readonly isSnapshot: boolean
}

export const FrameContext = createContext<Frame>({ now: 0, zone: "UTC", isSnapshot: false })

export function useFrame(): Frame {
  return useContext(FrameContext)
}
