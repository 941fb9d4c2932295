import { type Duration, spellDuration } from "./time.ts"

/** How a command, or a function standing in for one, came to its end. */
export type Ending =
  | { readonly kind: "exited"; readonly code: number }
  | { readonly kind: "signalled"; readonly signal: string; readonly number: number }
  | { readonly kind: "timed-out"; readonly after: Duration }
  | { readonly kind: "unstartable"; readonly code: 126 | 127; readonly cause: string }
  | { readonly kind: "threw"; readonly cause: string }

export const SUCCESS: Ending = { kind: "exited", code: 0 }

export function succeeded(ending: Ending): boolean {
  return ending.kind === "exited" && ending.code === 0
}

/** The code that a shell would show; 124 is what `timeout` uses. */
export function exitCodeOf(ending: Ending): number {
  switch (ending.kind) {
    case "exited":
    case "unstartable":
      return ending.code
    case "signalled":
      return 128 + ending.number
    case "timed-out":
      return 124
    case "threw":
      return 1
  }
}

/** A clause that follows the command's name: "exited 3". */
export function describeEnding(ending: Ending): string {
  switch (ending.kind) {
    case "exited":
      return `exited ${ending.code}`
    case "signalled":
      return `was ended by ${ending.signal}`
    case "timed-out":
      return `timed out after ${spellDuration(ending.after)}`
    case "unstartable":
      return `could not start: ${ending.cause}`
    case "threw":
      return `stopped with an error: ${ending.cause}`
  }
}
