import { createReadStream } from "node:fs"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { PageRequest } from "../../datasets/page.ts"
import { draftOf } from "../../datasets/targets/draft.ts"
import { formatToWrite } from "../../datasets/targets/file.ts"
import { textOfRows, writeParquet } from "../../datasets/targets/formats.ts"
import { takeSnapshot } from "../../datasets/targets/snapshot.ts"
import type { Setting } from "../../project.ts"
import { type RowsHead, withRows } from "../rows.ts"

export interface Export {
  /** Default: by the file's name. */
  readonly format?: string
  /** A file, which appears only once it is whole, or what takes the bytes. */
  readonly to: string | ((chunk: string | Uint8Array) => Promise<void>)
}

/** Writes rows as a copy would, without its audit. */
export function exportRows(
  setting: Setting,
  plan: DatasetPlan,
  request: PageRequest,
  { format, to }: Export,
): Promise<RowsHead> {
  const chosen = formatToWrite(typeof to === "string" ? to : "the rows", format)
  return withRows(setting, plan, request, async (dataset, head, context) => {
    const rows = await takeSnapshot(dataset, request, context)
    const writing = { format: chosen, key: plan.key, signal: context.signal }
    if (typeof to === "string") {
      const draft = draftOf(to)
      await draft.write(rows, writing).then(draft.publish).finally(draft.discard)
    } else if (chosen === "parquet") {
      const path = context.scratchPath("rows.parquet")
      await writeParquet(rows, path, writing)
      for await (const chunk of createReadStream(path)) await to(chunk)
    } else {
      for await (const text of textOfRows(rows, writing)) await to(text)
    }
    return head
  })
}
