import { EventEmitter } from "node:events"
import { Logger, makeWorkerUtils, runTaskList, type WorkerEvents } from "graphile-worker"
import { sturdyPool } from "./connections.ts"
import { trouble } from "./trouble.ts"
import { targetOf } from "./url.ts"

/**
 * A connection to the graphile-worker queue beside the store. Each item goes to one node, and may be lost on the way,
 * so whoever offers one offers it again until its effect shows in the store.
 */
export interface Queue<Item> {
  /** An item replaces the one that waits under its key. One that a dead node has taken is not in the way. */
  offer(items: ReadonlyMap<string, Item>): Promise<void>
  /** Resolves when it has been closed, and rejects at the first trouble. Either way it is of no more use. */
  readonly ended: Promise<void>
  close(): void
}

const TASK = "run"
const MOST_OFFERED_AT_ONCE = 500

/** Items are handed to `take` one at a time: the next is fetched when it resolves. */
export async function openQueue<Item>(
  url: string,
  take: (item: Item) => Promise<void>,
): Promise<Queue<Item>> {
  const target = await targetOf(url)
  // As a lost item is offered again, none has to wait for the disk.
  const pgPool = sturdyPool(target, {
    max: 4,
    onConnect: (client) => client.query("SET synchronous_commit = off"),
  })
  const fail = (error: unknown): never => {
    throw trouble(target, error)
  }
  const events: WorkerEvents = new EventEmitter()
  const options = {
    pgPool,
    events,
    schema: `${target.schema}_queue`,
    logger: new Logger(() => () => {}),
    concurrency: 1,
    pollInterval: 1000,
    noHandleSignals: true,
    // Unless these two are batched, their failure is an unhandled rejection.
    preset: { worker: { completeJobBatchDelay: 50, failJobBatchDelay: 50 } },
  }

  try {
    const utils = await makeWorkerUtils(options)
    await utils.cleanup({ tasks: ["DELETE_PERMAFAILED_JOBS"] })
    const workers = runTaskList(options, { [TASK]: (item) => take(item as Item) }, pgPool)
    const close = (): void => void Promise.resolve(workers.gracefulShutdown()).catch(() => {})

    // graphile-worker would try again for ever, also on a connection that has fallen silent for good.
    let failure: unknown
    const giveUp = (error: unknown): void => {
      failure ??= error
      close()
    }
    events.on("worker:getJob:error", ({ error, worker }) => {
      giveUp(error)
      // A worker that fails while it is being closed would print a stack trace.
      void worker.release(true)
    })
    return {
      close,
      ended: workers.promise
        .then(() => void (failure && fail(failure)), fail)
        .finally(() => void pgPool.end()),
      async offer(items) {
        // In one order on every node, so that their offers cannot deadlock.
        const jobs = [...items.keys()]
          .sort()
          .map((jobKey) => ({ identifier: TASK, jobKey, payload: items.get(jobKey), maxAttempts: 1 }))
        while (jobs.length > 0 && !failure)
          await utils.addJobs(jobs.splice(0, MOST_OFFERED_AT_ONCE), true).catch(giveUp)
      },
    }
  } catch (error) {
    void pgPool.end()
    return fail(error)
  }
}
