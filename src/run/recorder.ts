import { explain, StopgapError } from "../core/errors.ts"
import type { Applied, JobEvent } from "../core/job/event.ts"
import type { JobState } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { commit } from "../ledger/commit.ts"
import { importSpool, spool } from "../ledger/spool.ts"
import { jobStates } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { openSqliteStore } from "../store/sqlite.ts"

/** The store is out of reach, and the job cannot run without what it holds. */
export class StateUnavailable extends StopgapError {}

export function needsStoredState(job: JobPlan): boolean {
  return job.cursor !== undefined || job.oncePer !== undefined
}

/**
 * Commits one run's events. When the store fails, the run carries on against a stand-in in memory,
 * so that the pipeline is the same either way, and its record goes to the spool.
 */
export class Recorder {
  /** As of the last event. */
  state: JobState = {}
  /** Why the store is out of reach, once it is. */
  trouble: string | undefined
  private readonly unsaved: JobEvent[] = []

  constructor(
    public project: Project,
    private readonly job: JobPlan,
  ) {}

  /** Records left by earlier runs go first, so that this one is judged after them. */
  async catchUp(): Promise<void> {
    await importSpool(this.project).catch((error) => this.standIn(error))
  }

  async record(event: JobEvent): Promise<Applied> {
    const applied = await commit(this.project, this.job, event).catch(async (error) => {
      if (this.trouble) throw error
      await this.standIn(error)
      return commit(this.project, this.job, event)
    })
    this.state = applied.state
    if (!this.trouble) return applied
    if (event.kind === "finished" || event.kind === "overlapped")
      this.unsaved.push({ ...event, isLate: true })
    if (event.kind === "remembered") this.unsaved.push(event)
    return applied
  }

  /** Resolves to the one warning that the user should see, if there was trouble. */
  async close(): Promise<string | undefined> {
    if (!this.trouble) return undefined
    await this.project.store.close()
    if (this.unsaved.length === 0) return this.trouble
    try {
      spool(
        this.project,
        this.unsaved.map((event) => ({ job: this.job, event })),
      )
      return `${this.trouble} The run's record is kept on this host, and is added once the store is back.`
    } catch (error) {
      return `${this.trouble} The run's record could not be kept either: ${explain(error)}`
    }
  }

  private async standIn(error: unknown): Promise<void> {
    this.trouble = explain(error)
    this.project = { ...this.project, store: await openSqliteStore(":memory:") }
    await jobStates.put(this.project.store, [[this.job.name, this.state]])
  }
}
