import type { CursorChoice } from "../core/job/cursor.ts"
import type { Lookup, LookupOptions } from "../handover/lookup.ts"
import type { AgeReport } from "../measure/age.ts"
import type { DiffReport } from "../measure/diff.ts"
import type { Tally } from "../outbox/deliver.ts"
import type { Sent } from "../outbox/send.ts"
import type { CursorReport } from "../watch/decisions.ts"
import type { ListedRun } from "../watch/history.ts"
import type { Status } from "../watch/status.ts"
import type { FindingView } from "../watch/views.ts"
import type { RunOptions, RunResult, WorkFunction } from "./run.ts"

export interface Outgoing {
  /** Name it after what it answers, so that work which is done twice makes the same id twice. */
  readonly id: string
  /** Anything but text is sent as JSON. */
  readonly body: string | object
}

/** An open project. Each reading method resolves to what the command of the same name prints with `--json`. */
export interface Stopgap<
  Job extends string = string,
  Dataset extends string = string,
  Channel extends string = string,
> {
  /**
   * Runs `work`, or else the job's own `run`, through the same pipeline as `stopgap run`. It resolves whatever the
   * outcome, and rejects only when there was no run: an unknown job, or a cursor or period that is out of reach.
   */
  run(job: Job, work?: WorkFunction, options?: RunOptions): Promise<RunResult>
  /** Stores the message, then tries to deliver it. It rejects only if the message was not stored. */
  send(channel: Channel, message: Outgoing): Promise<Sent>
  /** Tries every pending message now, whatever its wait. */
  flush(): Promise<Tally>

  /** Looks at the data now. With no names, at everything. */
  check(...names: readonly (Job | Dataset)[]): Promise<{ findings: FindingView[] }>
  /** From the records alone. With no names, of everything. */
  status(...names: readonly (Job | Dataset)[]): Promise<Status>
  /** Newest first. Default limit: 50. */
  runs(job: Job, options?: { readonly limit?: number }): Promise<{ runs: ListedRun[] }>
  age(dataset: Dataset): Promise<AgeReport>
  /** `missing` is what `a` has and `b` lacks. Default: 50 samples of each kind. */
  diff(
    a: Dataset,
    b: Dataset,
    options?: { readonly samples?: number; readonly signal?: AbortSignal },
  ): Promise<DiffReport>
  /** Says what became of an old id, or which one a new id stands for. It needs no store. */
  lookup(id: string, options?: LookupOptions): Promise<Lookup>

  /** Shows the cursor and who decided what. Given a decision, it first makes that, which ends a block. */
  cursor(job: Job, decision?: CursorChoice & { readonly by?: string }): Promise<CursorReport>
  /** Takes the flagged values of a job or dataset for normal. */
  accept(name: Job | Dataset): Promise<{ accepted: string[] }>

  /** Waits for the runs under way, delivers what is due, and closes the store. Do not await it inside a run. */
  close(): Promise<void>
}
