import { resolve } from "node:path"
import type { Command } from "commander"
import { totalOf } from "../../core/comparison.ts"
import { StopgapError } from "../../core/errors.ts"
import { resolvePath } from "../../host/paths.ts"
import { type DiffOptions, type DiffReport, diffDatasets } from "../../measure/diff.ts"
import { writingDifferences } from "../../measure/diff-file.ts"
import { planFields, targetNamed } from "../../measure/target.ts"
import { FINDINGS, wholeNumberArgument, withExamples, withJson, withProjectOptions } from "../command.ts"
import {
  commaList,
  DATE_FLAG,
  type Flag,
  FORMAT_FLAG,
  interruptibly,
  KEY_FLAG,
  pairs,
  settingFor,
  withFlags,
  withReadingFlags,
} from "../dataset-options.ts"
import { diffLines } from "../render/differences.ts"
import { progressLine } from "../render/progress.ts"
import { print, printJson } from "../render/terminal.ts"

const RULE_FLAGS: readonly Flag[] = [
  ["--compare <depth>", "count, keys or values (default: values)"],
  ["--ignore <columns>", "columns to leave out", commaList],
  ["--columns <b=a>", "columns that have another name on the other side", pairs],
  ["--tolerance <number>", "numbers at most this far apart are equal"],
  ["--time-precision <unit>", "times less than one s, ms or us apart are equal"],
]

interface Options {
  readonly json?: boolean
  readonly limit?: number
  readonly out?: string
}

export default function diff(command: Command): void {
  withExamples(
    withProjectOptions(withJson(command)),
    "stopgap diff vault runbooks",
    "stopgap diff orders.csv orders.parquet --key id --out differences.csv",
  )
    .description("show the rows that differ between two datasets")
    .argument("<a>", "the source: a dataset's name, or a file, folder or URL")
    .argument("<b>", "its copy")
    .option("--limit <n>", "how many of each kind to show (default: 50)", wholeNumberArgument)
    .option("--out <file>", "write every difference to a .csv, .json or .jsonl file")
  const key = withFlags(command, [KEY_FLAG])
  const rules = withFlags(command, RULE_FLAGS)
  const reading = withReadingFlags(command, FORMAT_FLAG, DATE_FLAG)

  command.action(async (a: string, b: string, { json, limit, out }: Options) => {
    const setting = await settingFor(command)
    const given = { ...reading(), ...key() }
    const plans = [await targetNamed(a, setting, given), await targetNamed(b, setting, given)] as const
    if (
      out &&
      plans.some(({ location }) => resolvePath(setting.plan.dir, String(location)) === resolve(out))
    ) {
      throw new StopgapError(`${out} is one of the two that are compared.`, "Give --out another path.")
    }
    const progress = progressLine()
    const options = { rules: await planFields(rules(), setting), samples: limit, onProgress: progress.update }
    const report = await interruptibly((signal) => {
      const run = (onDifferences?: DiffOptions["onDifferences"]): Promise<DiffReport> =>
        diffDatasets(setting, plans, { ...options, signal, onDifferences })
      return (out ? writingDifferences(out, run) : run()).finally(progress.finish)
    })

    if (totalOf(report) || report.a.unread || report.b.unread) process.exitCode = FINDINGS
    if (json) printJson(report)
    else print(diffLines(report))
  })
}
