import type { Row } from "../../core/column.ts"
import type { Command } from "../../core/plan/common.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { type Duration, SECOND } from "../../core/time.ts"
import type { Dataset } from "../dataset.ts"
import type { Context } from "../port.ts"
import { Connection } from "./connection.ts"
import type { Listings, Part, Questions } from "./exchange.ts"
import { spellCommand, startFarProcess } from "./far-process.ts"

const LONGEST_LOGIN: Duration = 30 * SECOND

/** One login serves all of a machine's datasets, and a machine that is down is waited for once. */
function connectionFor(
  via: Command,
  { timeout = Number.POSITIVE_INFINITY }: DatasetPlan,
  context: Context,
): Promise<Connection> {
  // Short of the dataset's own limit, so that the message can say what did not come.
  const patience = Math.min(LONGEST_LOGIN, Math.round(timeout * 0.9))
  return context.shared(
    `via ${JSON.stringify([via, patience])}`,
    async () => new Connection(startFarProcess(via, context), spellCommand(via), patience),
    (connection) => connection.close(),
  )
}

/** A dataset that the Stopgap at the end of `via` reads. Only answers travel. */
export async function remoteDataset(via: Command, own: DatasetPlan, context: Context): Promise<Dataset> {
  const { signal } = context
  const connection = await connectionFor(via, own, context)
  const plan = { ...own, via: undefined }

  const ask = <Name extends keyof Questions>(
    name: Name,
    ...args: Parameters<Questions[Name]>
  ): Promise<Awaited<ReturnType<Questions[Name]>>> =>
    // JSON would turn a missing argument into null.
    connection.request(
      { id: connection.newId(), kind: "ask", plan, name, args: args.filter((arg) => arg !== undefined) },
      signal,
    )

  const rowsOf = ({ rows, masks }: Part): readonly Row[] => {
    for (const [cell, shown] of masks) context.mask(cell, shown)
    return rows
  }

  async function* list<Name extends keyof Listings>(
    name: Name,
    ...args: Parameters<Listings[Name]>
  ): AsyncIterable<readonly Row[]> {
    const id = connection.newId()
    try {
      let part = await connection.request<Part>({ id, kind: "list", plan, name, args }, signal)
      while (!part.isLast) {
        const next = connection.request<Part>({ id, kind: "more" }, signal) // It travels while this one is used.
        next.catch(() => {})
        yield rowsOf(part)
        part = await next
      }
      yield rowsOf(part)
    } finally {
      connection.cancel(id)
    }
  }

  return {
    ...(await ask("describe")),
    plan: own,
    unread: () => ask("unread"),
    count: (filter) => ask("count", filter),
    tally: (now) => ask("tally", now),
    shelves: (key, columns) => ask("shelves", key, columns),
    rows: (request = {}) => list("rows", request),
    distinct: (column) => list("distinct", column),
    side: async (layout) => ({
      digests: () => ask("digests", layout),
      rows: (buckets) => list("suspects", layout, buckets ?? null),
    }),
  }
}
