import type { JobState } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Transaction } from "../store/port.ts"
import { renameRuns } from "../store/runs.ts"
import { cursorDecisions, jobStates } from "./states.ts"

/** Moves the state and history of each job's `was` name to its present one, and adds that state to `states`. */
export async function adoptEarlierNames(
  tx: Transaction,
  jobs: Iterable<JobPlan>,
  states: Map<string, JobState>,
): Promise<void> {
  for (const { name, was } of jobs) {
    // A name that has only been seen has nothing to lose: `was` may be added a moment after the rename.
    if (was.length === 0 || states.get(name)?.lastPlace !== undefined) continue
    const [earlier] = await jobStates.lock(tx, was)
    if (!earlier) continue
    const [oldName, oldState] = earlier
    const state = { ...oldState, remembered: undefined }
    states.set(name, state)
    await jobStates.put(tx, [[name, state]])
    await jobStates.remove(tx, [oldName])
    await renameRuns(tx, oldName, name)
    await cursorDecisions.rename(tx, oldName, name)
  }
}
