import type { Command } from "commander"
import { own } from "../../core/names.ts"
import { listRuns } from "../../watch/history.ts"
import { inProject, wholeNumberArgument, withExamples, withJson, withProjectOptions } from "../command.ts"
import { runLines } from "../render/runs.ts"
import { print, printJson } from "../render/terminal.ts"

const DEFAULT_LIMIT = 50

export default function define(command: Command): void {
  withExamples(withJson(withProjectOptions(command)), "stopgap runs backup --limit 5")
    .description("list a job's runs, newest first")
    .argument("<job>")
    .option("--limit <count>", "how many", wholeNumberArgument, DEFAULT_LIMIT)
    .action((name: string, { json, limit }: { json?: boolean; limit: number }) =>
      inProject(command, async (project) => {
        const { runs } = await listRuns(project, name, limit)
        const { timezone } = own(project.plan.jobs, name) ?? project.plan
        if (json) printJson({ runs })
        else print(runs.length > 0 || limit === 0 ? runLines(runs, timezone) : `${name} has not run yet.`)
      }),
    )
}
