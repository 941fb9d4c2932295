import type { Zone } from "../calendar.ts"

/** A string goes to `sh -c`; a list is argv. */
export type Command = string | readonly string[]

/** Text in which `${NAME}` is still unexpanded. Expand it with `Secrets` at the moment of use. */
export type Template = string

/** What every job and dataset has once the config's defaults are filled in. */
export interface Subject {
  readonly name: string
  readonly timezone: Zone
  /** Channels for its findings. */
  readonly notify: readonly string[]
  /** Earlier names, whose state it takes over. */
  readonly was: readonly string[]
}
