import { type Cell, needColumn, type Row, redactedRow } from "../core/column.ts"
import { spellUnread } from "../core/observation.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { Redact } from "../core/redaction.ts"
import { asSentence } from "../core/words.ts"
import type { Dataset } from "../datasets/dataset.ts"
import { withDatasets } from "../datasets/open.ts"
import type { PageRequest } from "../datasets/page.ts"
import type { Context } from "../datasets/port.ts"
import type { Setting } from "../project.ts"
import { doubtsOf } from "./look.ts"
import { reading, step, timeoutOf } from "./reading.ts"

export type { PageRequest }

export interface RowsHead {
  readonly name: string
  /** How many rows match, on all pages. */
  readonly total: number
  readonly columns: readonly string[]
  readonly unread: number
  readonly warnings: readonly string[]
}

export interface RowsReport extends RowsHead {
  /** Every value is text, as its source spells it, or null. */
  readonly rows: readonly Readonly<Record<string, Cell>>[]
}

type Request = PageRequest & { readonly signal?: AbortSignal }

/** The dataset has its `timeout` to be counted in, and `work` has as long as it needs. It may be started again. */
export function withRows<Result>(
  setting: Setting,
  plan: DatasetPlan,
  request: Request,
  work: (dataset: Dataset, head: RowsHead, context: Context) => Promise<Result>,
): Promise<Result> {
  return reading(setting, request.signal, async (within) => {
    const total = await step(within, timeoutOf(plan), (context) =>
      withDatasets([plan], context, ([dataset]) => dataset.count(request)),
    )
    return step(within, undefined, (context) =>
      withDatasets([plan], context, async ([dataset]) => {
        const columns =
          request.columns?.map((name) => needColumn(dataset.columns, name, plan.name)) ?? dataset.columns
        const { unread, warnings } = await doubtsOf(dataset, within.redact)
        const head = {
          name: plan.name,
          total,
          columns: columns.map(({ name }) => name),
          unread: unread?.count ?? 0,
          warnings: [...(unread ? [asSentence(spellUnread(unread))] : []), ...warnings],
        }
        return work(dataset, head, context)
      }),
    )
  })
}

/** Hands `use` the rows that were asked for, a batch at a time. They are as the dataset has them, unredacted. */
export function streamRows<Result>(
  setting: Setting,
  plan: DatasetPlan,
  request: Request,
  use: (head: RowsHead, batches: AsyncIterable<readonly Row[]>, redact: Redact) => Promise<Result>,
): Promise<Result> {
  return withRows(setting, plan, request, async (dataset, head, { redact }) => {
    // The first batch comes only once the whole query has succeeded, so `use` is never started twice.
    const batches = dataset.rows(request)[Symbol.asyncIterator]()
    const first = await batches.next()
    async function* all(): AsyncIterable<readonly Row[]> {
      if (!first.done) yield first.value
      yield* { [Symbol.asyncIterator]: () => batches }
    }
    return use(head, all(), redact)
  })
}

export function recordOf(columns: readonly string[], row: Row): Record<string, Cell> {
  return Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null]))
}

/** One page of rows, with secrets hidden, for the library and the server. Give it a `limit`. */
export function pageOfRows(setting: Setting, plan: DatasetPlan, request: Request): Promise<RowsReport> {
  return streamRows(setting, plan, request, async (head, batches, redact) => {
    const rows: Record<string, Cell>[] = []
    for await (const batch of batches) {
      for (const row of batch) rows.push(recordOf(head.columns, redactedRow(row, redact)))
    }
    return { ...head, rows }
  })
}
