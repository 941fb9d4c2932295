import type { Store } from "./port.ts"

/** Stands for a store that could not be opened, so that callers meet that failure where they meet any other. */
export function unreachableStore(cause: unknown): Store {
  const fail = (): Promise<never> => Promise.reject(cause)
  return {
    kind: "sqlite",
    location: "",
    all: fail,
    run: fail,
    transaction: fail,
    snapshot: fail,
    close: async () => {},
  }
}
