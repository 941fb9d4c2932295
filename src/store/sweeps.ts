import type { SweepRecord } from "../core/watchfulness.ts"
import { documents } from "./documents.ts"
import type { Store } from "./port.ts"

export const sweeps = documents<SweepRecord>("sweep")
/** The name of the one record that all sweepers share. */
export const LAST_SWEEP = "last"
/** The name of the record of the last sweep that pruned history. */
export const LAST_PRUNING = "pruning"

export function recordSweep(
  store: Store,
  next: (earlier: SweepRecord | undefined) => SweepRecord,
): Promise<SweepRecord> {
  return store.transaction(async (tx) => {
    const record = next((await sweeps.lock(tx, [LAST_SWEEP])).get(LAST_SWEEP))
    await sweeps.put(tx, [[LAST_SWEEP, record]])
    return record
  })
}

/** Differs after any write by any process. Undefined where the store cannot say so cheaply. */
export async function storeRevision(store: Store): Promise<string | undefined> {
  if (store.kind !== "sqlite") return undefined
  const [row] = await store.all<{ revision: string }>(
    "SELECT data_version || '.' || total_changes() AS revision FROM pragma_data_version",
  )
  return row?.revision
}
