import { type Command, Option } from "commander"
import { spellMoment, type Zone } from "../../core/calendar.ts"
import type { CursorChoice } from "../../core/job/cursor.ts"
import { userName } from "../../host/machine.ts"
import { type CursorReport, cursorReport, resolveCursor } from "../../watch/decisions.ts"
import type { CursorView } from "../../watch/views.ts"
import { inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { labelled } from "../render/runs.ts"
import { section } from "../render/status.ts"
import { table } from "../render/table.ts"
import { print, printJson } from "../render/terminal.ts"

interface Options {
  readonly resolve?: "keep" | "reset"
  readonly set?: string
  readonly by?: string
  readonly json?: boolean
}

function choiceOf({ resolve, set }: Options): CursorChoice | undefined {
  if (set !== undefined) return { action: "set", value: set }
  return resolve && { action: resolve }
}

function reportLines({ job, value, version, order, blocked, history }: CursorReport, zone: Zone): string[] {
  const moment = (time: string): string => spellMoment(Date.parse(time), zone)
  const spell = (cursor: CursorView): string =>
    `${cursor.value ?? "none"}${cursor.version ? ` (${cursor.version})` : ""}`
  const decisions = history.map(({ at, by, action, from, to }) => [
    moment(at),
    by,
    action,
    `${spell(from)} → ${spell(to)}`,
  ])
  return [
    ...labelled([
      ["Cursor", value ?? "none yet"],
      ["Order", order],
      ["Version", version],
      [
        "Blocked",
        blocked && { text: `by version ${blocked.version}, since ${moment(blocked.since)}`, tone: "bad" },
      ],
      ["Next", blocked && `stopgap cursor ${job} --resolve keep, --resolve reset or --set VALUE`],
    ]),
    ...section("Decisions", table(decisions, { indent: "  " })),
  ]
}

export default function define(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap cursor inbox",
    "stopgap cursor inbox --resolve keep",
    "stopgap cursor inbox --set 1042",
  )
    .description("show a job's cursor and who decided what; end a block")
    .argument("<job>")
    .addOption(
      new Option("--resolve <choice>", "keep the cursor under the new version, or start afresh").choices([
        "keep",
        "reset",
      ]),
    )
    .addOption(new Option("--set <value>", "put the cursor here").conflicts("resolve"))
    .option("--by <name>", "who decides (default: this user)")
    .action((name: string, options: Options) =>
      inProject(command, async (project) => {
        const choice = choiceOf(options)
        if (choice) await resolveCursor(project, name, choice, options.by ?? userName())
        const report = await cursorReport(project, name)
        if (options.json) printJson(report)
        else print(reportLines(report, project.plan.timezone))
      }),
    )
}
