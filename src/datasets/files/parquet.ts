import { messageOf, StopgapError } from "../../core/errors.ts"
import { CutOff, edgeOf, type Input, pathForDuckDb } from "./input.ts"
import type { Reading } from "./reading.ts"

/** A Parquet file starts and ends with this. */
export const PARQUET_MAGIC = "PAR1"

/** All files at once, so that their columns keep their types. */
export async function readParquet(inputs: readonly Input[], { collector }: Reading): Promise<void> {
  for (const input of inputs) {
    if (edgeOf(input.path, 4).toString() !== PARQUET_MAGIC) {
      throw new StopgapError(
        `${input.label} is not a Parquet file.`,
        "Check what writes it, or set format (--format).",
      )
    }
    if (edgeOf(input.path, -4).toString() !== PARQUET_MAGIC)
      throw new CutOff(input, "before its Parquet footer")
  }
  const { context } = collector
  const duckdb = await context.duckdb()
  const isPartitioned = inputs.every(({ label }) => /(^|\/)\w+=[^/]+\//.test(label))
  const from = `read_parquet([${inputs.map(({ path }) => pathForDuckDb(path))}],
    union_by_name = ${inputs.length > 1}, hive_partitioning = ${isPartitioned})`
  const relation = await duckdb.relation(from, context.signal).catch((error) => {
    context.signal.throwIfAborted()
    const [cause] = messageOf(error).split("\n")
    throw new StopgapError(`Cannot read ${inputs[0]?.label} as Parquet: ${cause}`, "Export it again.")
  })
  await collector.addRelation(
    relation,
    relation.columns.map(({ name }) => collector.slotInAnyCase(name)),
  )
}
