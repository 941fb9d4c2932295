import { once } from "node:events"
import { type Command, Option } from "commander"
import type { Row } from "../../core/column.ts"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { counted, figure, shortened } from "../../core/words.ts"
import { type PageRequest, type RowsHead, recordOf, streamRows } from "../../measure/rows.ts"
import { targetNamed } from "../../measure/target.ts"
import type { Setting } from "../../project.ts"
import { FINDINGS, wholeNumberArgument, withExamples, withJson, withProjectOptions } from "../command.ts"
import {
  commaList,
  DATE_FLAG,
  FORMAT_FLAG,
  KEY_FLAG,
  settingFor,
  withReadingFlags,
} from "../dataset-options.ts"
import { table } from "../render/table.ts"
import { paint, print, printable, warn, write } from "../render/terminal.ts"

/** A table is aligned, and so held whole. JSON is streamed, and has no limit unless one is given. */
const ROWS_IN_A_TABLE = 1000
const WIDEST_CELL = 60

type Batches = AsyncIterable<readonly Row[]>

interface Options extends PageRequest {
  readonly json?: boolean
  readonly format?: string
  readonly output?: string
}

async function writeInTurn(chunk: string | Uint8Array): Promise<void> {
  if (!write(chunk)) await once(process.stdout, "drain")
}

async function printTable({ columns, total }: RowsHead, batches: Batches): Promise<void> {
  const rows: string[][] = []
  for await (const batch of batches)
    rows.push(...batch.map((row) => row.map((cell) => shortened(cell ?? "", WIDEST_CELL))))
  const count =
    rows.length < total
      ? `${figure(rows.length)} of ${counted(total, "row")}. See more with --limit and --offset.`
      : `${counted(total, "row")}.`
  print([...(rows.length ? [...table(rows, { head: columns }), ""] : []), paint("quiet", count)])
}

async function printAsJson(head: RowsHead, batches: Batches): Promise<void> {
  write(`${JSON.stringify(head, null, 2).slice(0, -2)},\n  "rows": [`)
  let separator = ""
  for await (const batch of batches) {
    if (batch.length === 0) continue
    const lines = batch.map((row) => `\n    ${JSON.stringify(recordOf(head.columns, row))}`)
    await writeInTurn(separator + lines.join())
    separator = ","
  }
  write("\n  ]\n}\n")
}

async function show(setting: Setting, dataset: DatasetPlan, options: Options): Promise<RowsHead> {
  const { json, format, output, columns, search, sort, descending, offset, limit } = options
  const request = { columns, search, sort, descending, offset, limit }
  if (format === "parquet" && !output && process.stdout.isTTY) {
    throw new StopgapError("Parquet cannot be shown on a terminal.", "Name a file with --output.")
  }
  if (format || output) {
    const { exportRows } = await import("../../measure/copy/export.ts")
    return exportRows(setting, dataset, request, { format, to: output || writeInTurn })
  }
  const page = json ? request : { ...request, limit: limit ?? ROWS_IN_A_TABLE }
  return streamRows(setting, dataset, page, async (head, batches) => {
    await (json ? printAsJson : printTable)(head, batches)
    return head
  })
}

export default function rows(command: Command): void {
  withExamples(
    withProjectOptions(withJson(command)),
    "stopgap rows runbooks --where kind=backup --columns path,title",
    "stopgap rows receipts.csv --search milk --sort bought_on --descending --limit 10",
    "stopgap rows runbooks --format csv > runbooks.csv",
  )
    .description("print or export a dataset's rows")
    .argument("<dataset>", "a dataset's name, or a file, folder or URL")
    .option("--columns <names>", "only these columns", commaList)
    .option("--search <text>", "only rows that hold this text, in any letter case")
    .option("--sort <columns>", "order by these columns", commaList)
    .option("--descending", "last first")
    .option(
      "--limit <n>",
      `at most this many (default: ${ROWS_IN_A_TABLE}; all with --json or --format)`,
      wholeNumberArgument,
    )
    .option("--offset <n>", "skip this many", wholeNumberArgument)
    .addOption(
      new Option("--format <format>", "export them")
        .choices(["csv", "tsv", "json", "jsonl", "parquet"])
        .conflicts("json"),
    )
    .addOption(
      new Option("-o, --output <file>", "export to this file (default format: by its name)").conflicts(
        "json",
      ),
    )
  const reading = withReadingFlags(command, ["--input-format <format>", FORMAT_FLAG[1]], KEY_FLAG, DATE_FLAG)

  command.action(async (name: string, options: Options) => {
    const { input_format: format, ...others } = reading()
    const setting = await settingFor(command)
    const head = await show(
      setting,
      await targetNamed(name, setting, format ? { ...others, format } : others),
      options,
    )
    if (head.unread) process.exitCode = FINDINGS
    for (const warning of head.warnings) warn(printable(warning))
  })
}
