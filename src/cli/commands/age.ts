import type { Command } from "commander"
import { spellDay } from "../../core/calendar.ts"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { spellDuration } from "../../core/time.ts"
import { counted } from "../../core/words.ts"
import { type AgeReport, measureAge, observeAge } from "../../measure/age.ts"
import { targetNamed } from "../../measure/target.ts"
import { connect } from "../../open.ts"
import type { Setting } from "../../project.ts"
import { FINDINGS, withExamples, withJson, withProjectOptions } from "../command.ts"
import {
  commaList,
  DATE_FLAG,
  type Flag,
  FORMAT_FLAG,
  KEY_FLAG,
  settingFor,
  withFlags,
  withReadingFlags,
} from "../dataset-options.ts"
import { paint, print, printable, printJson } from "../render/terminal.ts"

const BASES = { file: "by its file's last change", contents: "by the last change seen in its contents" }

const [FORMAT, INPUT_FORMATS] = FORMAT_FLAG
const FORMATS_FLAG: Flag = [
  FORMAT,
  `print html or markdown for a static site; or read the file as ${INPUT_FORMATS}`,
  commaList,
]

function isForSites(format: string): format is "html" | "markdown" {
  return format === "html" || format === "markdown"
}

function rangeOf({ oldest, newest }: AgeReport): string {
  if (!oldest || !newest) return ""
  return oldest === newest ? ` on ${spellDay(newest)}` : ` from ${spellDay(oldest)} to ${spellDay(newest)}`
}

function lines(report: AgeReport, { maxAge, date }: DatasetPlan): string[] {
  const { state, rows, newest, from, assumed, warnings } = report
  const basis = from === "column" ? `by ${date}` : BASES[from]
  const assuming = assumed.length ? `, assuming ${assumed.join(" and ")}` : ""
  return [
    paint(state === "fresh" ? "strong" : "bad", printable(report.sentence)),
    ...(newest
      ? [paint("quiet", printable(`${counted(rows, "row")}${rangeOf(report)}, ${basis}${assuming}.`))]
      : []),
    ...(state === "stale" ? [`It is stale: its max_age is ${spellDuration(maxAge ?? 0)}.`] : []),
    ...warnings.map((warning) => paint("warning", printable(warning))),
  ]
}

/** Only a dataset that is read as the config declares it has a state in the store. */
async function reportOn(dataset: DatasetPlan, setting: Setting): Promise<AgeReport> {
  if (setting.plan.datasets[dataset.name] !== dataset) return measureAge(setting, dataset)
  const project = await connect(setting)
  return observeAge(project, dataset).finally(() => project.store.close())
}

export default function age(command: Command): void {
  withExamples(
    withProjectOptions(withJson(command)),
    "stopgap age groceries",
    "stopgap age groceries --format html > age.html",
    "stopgap age receipts.csv --date bought_on --max-age 45d",
  )
    .description("say how old a dataset's newest data is")
    .argument("<dataset>", "a dataset's name, or a file, folder or URL")
  const own = withFlags(command, [
    FORMATS_FLAG,
    DATE_FLAG,
    ["--max-age <duration>", "exit 1 if it is older than this"],
  ])
  const reading = withReadingFlags(command, KEY_FLAG)

  command.action(
    async (name: string, { json, format: formats = [] }: { json?: boolean; format?: string[] }) => {
      const forSite = formats.findLast(isForSites)
      if (json && forSite)
        throw new StopgapError(`--json and --format ${forSite} each say what to print.`, "Give one.")
      const { format: _, ...options } = { ...reading(), ...own() }
      const format = formats.findLast((written) => !isForSites(written))
      const setting = await settingFor(command)
      const dataset = await targetNamed(name, setting, format ? { ...options, format } : options)
      const report = await reportOn(dataset, setting)
      const isFine = report.state === "fresh" || (report.state === "empty" && dataset.rows.min === 0)
      if (!isFine || report.unread) process.exitCode = FINDINGS
      if (json) printJson(report)
      else if (forSite) {
        const { ageSnippet } = await import("../../server/dashboard/age/snippet.tsx")
        print(ageSnippet(forSite, report, dataset, setting.clock()))
      } else print(lines(report, dataset))
    },
  )
}
