import type { Command } from "commander"
import { forgetJob } from "../../watch/decisions.ts"
import { inProject, withExamples, withProjectOptions } from "../command.ts"
import { print } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(withProjectOptions(command), "stopgap forget backup")
    .description("stop watching a job that is not in the config, and delete its runs")
    .argument("<job>")
    .action((name: string) =>
      inProject(command, async (project) => {
        await forgetJob(project, name)
        print(`Forgot ${name}.`)
      }),
    )
}
