import { stripVTControlCharacters } from "node:util"
import type { Command } from "commander"
import { outputText } from "../../core/job/run.ts"
import { own } from "../../core/names.ts"
import { runLog } from "../../watch/history.ts"
import { inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { runDetails } from "../render/runs.ts"
import { paint, print, printable, printJson } from "../render/terminal.ts"

/** A ping's body can come from anywhere, so on a terminal no output gets to move the cursor or set the title. */
function outputLines(text: string): string[] {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/)
  return process.stdout.isTTY ? lines.map((line) => printable(stripVTControlCharacters(line))) : lines
}

export default function define(command: Command): void {
  withExamples(withJson(withProjectOptions(command)), "stopgap log backup", "stopgap log mgtq3k2a0f4x9c1z")
    .description("show one run and its output")
    .argument("<run>", "a run's id, or a job for its last run")
    .action((which: string, { json }: { json?: boolean }) =>
      inProject(command, async (project) => {
        const run = await runLog(project, which)
        const { timezone } = own(project.plan.jobs, run.job) ?? project.plan
        const output =
          run.output.bytes > 0 ? outputLines(outputText(run.output)) : [paint("quiet", "No output.")]
        if (json) printJson(run)
        else print([...runDetails(run, timezone, project.clock()), "", ...output])
      }),
    )
}
