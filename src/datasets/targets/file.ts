import { existsSync } from "node:fs"
import { findColumn } from "../../core/column.ts"
import { spellKey } from "../../core/comparison.ts"
import type { Impact } from "../../core/copy.ts"
import { StopgapError } from "../../core/errors.ts"
import type { Both } from "../../core/pairing.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { resolvePath } from "../../host/paths.ts"
import { compare, countDifferences } from "../compare/compare.ts"
import type { Dataset } from "../dataset.ts"
import { formatByName } from "../files/formats.ts"
import { locationOf } from "../files/listing.ts"
import { withDatasets } from "../open.ts"
import type { Context } from "../port.ts"
import { draftOf } from "./draft.ts"
import { WRITTEN_FORMATS, type WrittenFormat } from "./formats.ts"
import { EXAMPLES_NAMED, type OpenTarget } from "./port.ts"
import { countOf, takeSnapshot } from "./snapshot.ts"

export function formatToWrite(path: string, stated?: string): WrittenFormat {
  const wanted = stated ?? (/\.gz$/i.test(path) ? undefined : formatByName(path))
  const format = WRITTEN_FORMATS.find((each) => each === wanted)
  if (format) return format
  throw new StopgapError(
    `Cannot write ${path}${wanted ? ` as ${wanted}` : ""}.`,
    "End its name in .parquet, .csv, .tsv, .jsonl or .json.",
  )
}

/** Without a key that both have, only the numbers of rows can be held against each other. */
async function impactOn(datasets: Both<Dataset>, key: readonly string[], context: Context): Promise<Impact> {
  const isKeyed =
    key.length > 0 && key.every((name) => datasets.every(({ columns }) => findColumn(columns, name)))
  const rules = { compare: isKeyed ? "keys" : "count", ignore: [], columns: {} } as const
  const comparison = await compare(datasets, context, { rules, now: Date.now() })
  const examples: string[] = []
  const { missing } = await countDifferences(comparison, (batch) => {
    for (const difference of batch) {
      if (isKeyed && difference.kind === "missing" && examples.length < EXAMPLES_NAMED)
        examples.push(spellKey(difference.key))
    }
  })
  const [before, after] = comparison.rows
  return { before, after, deleted: missing, examples, dependents: [] }
}

export const openTarget: OpenTarget = async (plan, context) => {
  const { signal } = context
  const path = resolvePath(context.dir, locationOf(plan, context))
  const format = formatToWrite(path, plan.format)
  const draft = draftOf(path)

  /** A file that is missing or damaged has no rows to lose. */
  const isReadable = async (old: DatasetPlan): Promise<boolean> => {
    const count = await withDatasets([old], context, ([dataset]) => dataset.count()).catch(() => undefined)
    signal.throwIfAborted()
    return count !== undefined
  }

  return {
    isNew: !existsSync(path),
    close: async () => draft.discard(),
    present: async () =>
      (await isReadable(plan))
        ? withDatasets([plan], context, ([old]) => takeSnapshot(old, {}, context))
        : undefined,

    async stage(rows, { key }) {
      await draft.write(rows, { format, delimiter: plan.delimiter, key, signal })
      const old = { ...plan, key }
      const staged = { ...old, location: draft.path, format }
      return {
        leftOut: [],
        readBack: (work) => withDatasets([staged], context, ([dataset]) => work(dataset)),
        impact: async () =>
          (await isReadable(old))
            ? withDatasets([old, staged], context, (both) => impactOn(both, key, context))
            : { before: 0, after: await countOf(rows, signal), deleted: 0, examples: [], dependents: [] },
        async publish(confirm) {
          await confirm()
          draft.publish()
          return undefined
        },
      }
    },
  }
}
