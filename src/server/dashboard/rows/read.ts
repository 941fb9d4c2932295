// Datasets are read by the command line, in a process of its own, so that no database engine stays in the server's memory.
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { codeOf, StopgapError } from "../../../core/errors.ts"
import { MINUTE } from "../../../core/time.ts"
import type { Lookup } from "../../../handover/lookup.ts"
import type { DiffReport } from "../../../measure/diff.ts"
import type { RowsReport } from "../../../measure/rows.ts"
import { outsideRunEnvironment } from "../../../outbox/environment.ts"
import { SELF } from "../../../package.ts"
import type { Setting } from "../../../project.ts"
import type { RowQuery } from "./query.ts"

const LARGEST_PAGE_MIB = 16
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

/** Exit 1 only means differences, or records that could not be read, and the report names both. */
function outputDespite(error: Error & { code?: unknown; stdout?: string; stderr?: string }): string {
  if (error.code === 1 && error.stdout) return error.stdout
  if (codeOf(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
    throw new StopgapError(
      `These rows come to over ${LARGEST_PAGE_MIB} MiB.`,
      "Read them on the command line.",
    )
  }
  throw new StopgapError(error.stderr?.trim().replace(/^stopgap: /, "") || "The rows did not come in time.")
}

/** What the command prints with --json, with secrets hidden. */
async function ask<Report>(setting: Setting, args: readonly string[], signal: AbortSignal): Promise<Report> {
  if (reading >= MOST_AT_ONCE)
    throw new StopgapError("Several datasets are being read already.", "Try again in a moment.")
  if (args.some((word) => word.includes("\0")))
    throw new StopgapError("A search or a filter cannot hold a NUL.")
  const [node, stopgap] = SELF
  const redact = setting.secrets.redactor()
  const options = {
    cwd: setting.plan.dir,
    env: outsideRunEnvironment(setting),
    maxBuffer: LARGEST_PAGE_MIB * 2 ** 20,
    timeout: LONGEST_READ,
    signal,
  }
  reading++
  try {
    const json = await promisify(execFile)(node, [stopgap, ...args], options).then(
      ({ stdout }) => stdout,
      outputDespite,
    )
    return JSON.parse(json, (_, value) => (typeof value === "string" ? redact(value) : value))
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
