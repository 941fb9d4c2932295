import type { Command } from "commander"
import { check } from "../../watch/check.ts"
import { FINDINGS, inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { findingBlocks, findingLines } from "../render/findings.ts"
import { print, printJson } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(withJson(withProjectOptions(command)), "stopgap check", "stopgap check runbooks --json")
    .description("look at the data now, and list what is wrong; silent when all is well")
    .argument("[names...]", "only these jobs, datasets and handovers")
    .action((names: string[], { json }: { json?: boolean }) =>
      inProject(command, async (project) => {
        const { findings } = await check(project, names)
        if (findings.length > 0) process.exitCode = FINDINGS
        if (json) printJson({ findings })
        else print(process.stdout.isTTY ? findingBlocks(findings) : findingLines(findings))
      }),
    )
}
