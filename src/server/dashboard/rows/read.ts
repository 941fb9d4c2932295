// Datasets are read by the command line, in a process of its own, so that no database engine stays in the server's memory.
import { StopgapError } from "../../../core/errors.ts"
import { MINUTE } from "../../../core/time.ts"
import type { Lookup } from "../../../handover/lookup.ts"
import type { DiffReport } from "../../../measure/diff.ts"
import type { RowsReport } from "../../../measure/rows.ts"
import type { Setting } from "../../../project.ts"
import { askChild } from "../../../watch/children.ts"
import type { RowQuery } from "./query.ts"

const LONGEST_READ = 2 * MINUTE
const MOST_AT_ONCE = 4

let reading = 0

function flagsOf({ search, where, sort, descending, offset, limit }: RowQuery): string[] {
  return [
    `--offset=${offset}`,
    `--limit=${limit}`,
    ...where.map((condition) => `--where=${condition}`),
    ...(search ? [`--search=${search}`] : []),
    ...(sort ? [`--sort=${sort}`] : []),
    ...(descending ? ["--descending"] : []),
  ]
}

async function ask<Report extends object>(
  setting: Setting,
  args: readonly string[],
  signal: AbortSignal,
): Promise<Report> {
  if (reading >= MOST_AT_ONCE)
    throw new StopgapError("Several datasets are being read already.", "Try again in a moment.")
  if (args.some((word) => word.includes("\0")))
    throw new StopgapError("A search or a filter cannot hold a NUL.")
  reading++
  try {
    return await askChild(setting, args, { timeout: LONGEST_READ, signal })
  } finally {
    reading--
  }
}

export function readRows(
  setting: Setting,
  dataset: string,
  query: RowQuery,
  signal: AbortSignal,
): Promise<RowsReport> {
  return ask(setting, ["rows", "--json", ...flagsOf(query), dataset], signal)
}

export function readLookup(setting: Setting, id: string, signal: AbortSignal): Promise<Lookup> {
  return ask(setting, ["lookup", "--json", "--", id], signal)
}

export function readDifferences(
  setting: Setting,
  sides: readonly [source: string, copy: string],
  limit: number,
  signal: AbortSignal,
): Promise<DiffReport> {
  return ask(setting, ["diff", "--json", `--limit=${limit}`, ...sides], signal)
}
