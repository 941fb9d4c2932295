import type { Command } from "commander"
import { readReportLine } from "../../core/job/evidence.ts"
import { userName } from "../../host/machine.ts"
import { settledJob } from "../../ledger/settle.ts"
import { markDone } from "../../run/done.ts"
import { afterRun } from "../../watch/after-run.ts"
import { runView } from "../../watch/views.ts"
import {
  FINDINGS,
  inProject,
  repeatedArgument,
  withExamples,
  withJson,
  withProjectOptions,
} from "../command.ts"
import { print, printJson } from "../render/terminal.ts"

interface Options {
  readonly by?: string
  readonly note?: string
  readonly count?: readonly string[]
  readonly json?: boolean
}

export default function define(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap done supplier-sheet",
    "stopgap done stocktake --count items=412",
  )
    .description("record that a person has done their step")
    .argument("<job>")
    .option("--by <name>", "who did it (default: this user)")
    .option("--note <text>", "a note for the record")
    .option("--count <name=number>", "a count, as a job would report it", repeatedArgument)
    .action((name: string, { by = userName(), note, count = [], json }: Options) =>
      inProject(command, async (project) => {
        const { job } = await settledJob(project, name)
        const lines = [
          ...count.map((pair) => `count ${pair.replace("=", " ")}`),
          ...(note ? [`note ${note}`] : []),
        ]
        const result = await markDone(project, job, by, lines.map(readReportLine))
        await afterRun(project, result)
        const { run } = result
        if (!run) return
        if (run.outcome !== "ok" && run.outcome !== "skipped") process.exitCode = FINDINGS
        if (json) printJson(runView(run))
        else
          print(
            run.outcome === "ok"
              ? `Recorded ${name} as done by ${by}.`
              : `Recorded ${name} as ${run.outcome}: ${run.reason}.`,
          )
      }),
    )
}
