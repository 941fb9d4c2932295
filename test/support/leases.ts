import type { Instant } from "../../src/core/time.ts"
import { jobStates } from "../../src/ledger/states.ts"
import type { Project } from "../../src/project.ts"

/** Rewrites the stored lease of a job's open run, so that a test need not wait it out. */
export function moveLease({ store }: Project, job: string, leaseUntil: Instant) {
  return store.transaction(async (tx) => {
    const state = (await jobStates.lock(tx, [job])).get(job)
    const open = state.open.map((run) => ({ ...run, holder: { ...run.holder, leaseUntil } }))
    await jobStates.put(tx, [[job, { ...state, open }]])
  })
}
