import type { Store } from "./port.ts"

/** For a SQLite store that nobody would miss after a power cut: this connection's commits stop waiting for the disk. */
export async function treatAsThrowaway(store: Store): Promise<void> {
  await store.run("PRAGMA synchronous = OFF")
}
