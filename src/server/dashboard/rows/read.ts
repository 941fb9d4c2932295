// Rows are read by `stopgap rows` in a process of its own, so that no database engine stays in the server's memory.
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { codeOf, StopgapError } from "../../../core/errors.ts"
import { MINUTE } from "../../../core/time.ts"
import type { RowsReport } from "../../../measure/rows.ts"
import { outsideRunEnvironment } from "../../../outbox/environment.ts"
import { SELF } from "../../../package.ts"
import type { Setting } from "../../../project.ts"
import type { RowQuery } from "./query.ts"

const LARGEST_PAGE_MIB = 16
const LONGEST_READ = 2 * MINUTE
const MOST_AT_ONCE = 4

let reading = 0

function flagsOf({ search, where, sort, descending, columns = [], offset, limit }: RowQuery): string[] {
  return [
    `--offset=${offset}`,
    `--limit=${limit}`,
    ...where.map((condition) => `--where=${condition}`),
    ...columns.map((column) => `--columns=${column}`),
    ...(search ? [`--search=${search}`] : []),
    ...(sort ? [`--sort=${sort}`] : []),
    ...(descending ? ["--descending"] : []),
  ]
}

/** Exit 1 only says that some records could not be read, and the report says that too. */
function outputDespite(error: Error & { code?: unknown; stdout?: string; stderr?: string }): string {
  if (error.code === 1 && error.stdout) return error.stdout
  if (codeOf(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
    throw new StopgapError(
      `These rows come to over ${LARGEST_PAGE_MIB} MiB.`,
      "Read them with `stopgap rows`.",
    )
  }
  throw new StopgapError(error.stderr?.trim().replace(/^stopgap: /, "") || "The rows did not come in time.")
}

export async function readRows(
  setting: Setting,
  dataset: string,
  query: RowQuery,
  signal: AbortSignal,
): Promise<RowsReport> {
  if (reading >= MOST_AT_ONCE)
    throw new StopgapError("Several datasets are being read already.", "Try again in a moment.")
  const [node, stopgap] = SELF
  const redact = setting.secrets.redactor()
  reading++
  try {
    const json = await promisify(execFile)(
      node,
      [stopgap, "rows", "--json", ...flagsOf(query), "--", dataset],
      {
        cwd: setting.plan.dir,
        env: outsideRunEnvironment(setting),
        maxBuffer: LARGEST_PAGE_MIB * 2 ** 20,
        timeout: LONGEST_READ,
        signal,
      },
    ).then(({ stdout }) => stdout, outputDespite)
    const report: RowsReport = JSON.parse(json)
    const rows = report.rows.map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, cell && redact(cell)])),
    )
    return { ...report, rows, warnings: report.warnings.map(redact) }
  } finally {
    reading--
  }
}
