import type { Command } from "commander"
import { accept } from "../../watch/decisions.ts"
import { inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { print, printJson } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(withJson(withProjectOptions(command)), "stopgap accept import-runbooks")
    .description("take a flagged count, size or schema, a refused copy or a handover's loss as right")
    .argument("<name>", "a job, dataset or handover")
    .action((name: string, { json }: { json?: boolean }) =>
      inProject(command, async (project) => {
        const { accepted } = await accept(project, name)
        if (json) printJson({ accepted })
        else print(accepted.length > 0 ? accepted : `${name} has nothing to accept.`)
      }),
    )
}
