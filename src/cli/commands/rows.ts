import { once } from "node:events"
import type { Command } from "commander"
import type { Row } from "../../core/column.ts"
import { counted, figure, shortened } from "../../core/words.ts"
import { type PageRequest, type RowsHead, recordOf, streamRows } from "../../measure/rows.ts"
import { targetNamed } from "../../measure/target.ts"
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
    if (!write(separator + lines.join())) await once(process.stdout, "drain")
    separator = ","
  }
  write("\n  ]\n}\n")
}

export default function rows(command: Command): void {
  withExamples(
    withProjectOptions(withJson(command)),
    "stopgap rows runbooks --where kind=backup --columns path,title",
    "stopgap rows receipts.csv --search milk --sort bought_on --descending --limit 10",
  )
    .description("print a dataset's rows")
    .argument("<dataset>", "a dataset's name, or a file, folder or URL")
    .option("--columns <names>", "only these columns", commaList)
    .option("--search <text>", "only rows that hold this text, in any letter case")
    .option("--sort <columns>", "order by these columns", commaList)
    .option("--descending", "last first")
    .option(
      "--limit <n>",
      `at most this many (default: ${ROWS_IN_A_TABLE}; all with --json)`,
      wholeNumberArgument,
    )
    .option("--offset <n>", "skip this many", wholeNumberArgument)
  const reading = withReadingFlags(command, FORMAT_FLAG, KEY_FLAG, DATE_FLAG)

  command.action(async (name: string, options: PageRequest & { json?: boolean }) => {
    const {
      json,
      columns,
      search,
      sort,
      descending,
      offset,
      limit = json ? undefined : ROWS_IN_A_TABLE,
    } = options
    const setting = await settingFor(command)
    const dataset = await targetNamed(name, setting, reading())
    await streamRows(
      setting,
      dataset,
      { columns, search, sort, descending, offset, limit },
      async (head, batches) => {
        if (head.unread) process.exitCode = FINDINGS
        await (json ? printAsJson : printTable)(head, batches)
        for (const warning of head.warnings) warn(printable(warning))
      },
    )
  })
}
