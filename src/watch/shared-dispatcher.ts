import { setImmediate as nextTurn } from "node:timers/promises"
import { explain } from "../core/errors.ts"
import { type Duration, type Instant, SECOND } from "../core/time.ts"
import { pause } from "../host/pause.ts"
import { endsWithin } from "../host/turns.ts"
import type { Project } from "../project.ts"
import { storeLocation } from "../store/address.ts"
import type { Queue } from "../store/postgres/queue.ts"
import { type Dispatcher, type DueRun, slotOf } from "./due-run.ts"
import { concurrencyOf, type RunQueue } from "./run-queue.ts"

/** Also how long a run is delayed when the node that took it dies before it has claimed the slot. */
const OFFER_AGAIN_AFTER: Duration = 2 * SECOND
const RECONNECT_AFTER: Duration = 5 * SECOND
const CLOSE_PATIENCE: Duration = 2 * SECOND

type LocalQueue = Pick<RunQueue, "run" | "dispatch" | "close">

/**
 * Spreads due runs over the nodes that have room for them. That a slot starts once does not rest on this, but on its
 * claim in the store. So while the queue is out of reach, each node simply tries every due run itself.
 */
class SharedDispatcher implements Dispatcher {
  private queue: Promise<Queue<DueRun> | undefined> = Promise.resolve(undefined)
  private readonly connected: Promise<void>
  private readonly closing = new AbortController()

  private batch: { readonly runs: Map<string, DueRun>; readonly sent: Promise<void> } | undefined
  private readonly offered = new Set<string>()
  private offeredSince: Instant = 0

  /** The jobs that this node has taken, until they end. */
  private readonly taken = new Set<string>()
  private onRoom = (): void => {}

  constructor(
    private readonly project: () => Project,
    private readonly local: LocalQueue,
    private readonly warn: (message: string) => void,
  ) {
    this.connected = this.stayConnected()
  }

  async dispatch(run: DueRun): Promise<void> {
    // A pinned run is offered only by its own host, and an overlap needs no room.
    if (run.host !== undefined || this.taken.has(run.job)) return this.local.dispatch(run)
    if (this.isFreshlyOffered(run)) return
    this.batch ??= { runs: new Map(), sent: this.sendBatch() }
    this.batch.runs.set(run.job, run)
    return this.batch.sent
  }

  async close(): Promise<void> {
    this.closing.abort()
    this.onRoom()
    void this.queue.then((queue) => queue?.close())
    await endsWithin(this.connected, CLOSE_PATIENCE)
  }

  private isFreshlyOffered({ job, claim }: DueRun): boolean {
    const now = this.project().clock()
    if (Math.abs(now - this.offeredSince) >= OFFER_AGAIN_AFTER) {
      this.offered.clear()
      this.offeredSince = now
    }
    return this.offered.size === this.offered.add(`${slotOf(claim)} ${job}`).size
  }

  private async sendBatch(): Promise<void> {
    await nextTurn()
    const queue = await this.queue
    const runs = this.batch?.runs ?? new Map()
    this.batch = undefined
    if (queue) await queue.offer(runs)
    else for (const run of runs.values()) await this.local.dispatch(run)
  }

  /** Resolves once there is room for another, so that a busy node leaves the rest to the others. */
  private async take(run: DueRun): Promise<void> {
    if (this.taken.has(run.job)) return this.local.dispatch(run)
    this.taken.add(run.job)
    void this.local.run(run).then(() => {
      this.taken.delete(run.job)
      this.onRoom()
    })
    while (this.taken.size >= concurrencyOf(this.project().plan) && !this.closing.signal.aborted)
      await new Promise<void>((resolve) => {
        this.onRoom = resolve
      })
  }

  private async connect(): Promise<Queue<DueRun>> {
    const { address, plan, secrets } = this.project()
    const { openQueue } = await import("../store/postgres/queue.ts")
    return openQueue(storeLocation(address, plan, secrets), (run: DueRun) => this.take(run))
  }

  private async stayConnected(): Promise<void> {
    const { signal } = this.closing
    while (!signal.aborted) {
      const connecting = this.connect()
      this.queue = connecting.catch(() => undefined)
      await connecting
        .then(({ ended }) => ended)
        .catch(
          (error) => signal.aborted || this.warn(`Cannot share runs with other nodes: ${explain(error)}`),
        )
      this.queue = Promise.resolve(undefined)
      await pause(RECONNECT_AFTER, signal)
    }
  }
}

/** On SQLite there is one machine, and `local` does it all. */
export function sharedDispatcher(
  project: () => Project,
  local: LocalQueue,
  warn: (message: string) => void,
): Dispatcher {
  return project().store.kind === "postgres" ? new SharedDispatcher(project, local, warn) : local
}
