import type { Command } from "commander"
import { retire } from "../../handover/retire.ts"
import { userName } from "../../host/machine.ts"
import { findingView } from "../../watch/views.ts"
import { FINDINGS, inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { renderRetirement } from "../render/handover.ts"
import { print, printJson } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(withJson(withProjectOptions(command)), "stopgap retire task-numbers")
    .description("prove that the new system answers for every old id, and freeze the answers")
    .argument("<name>", "a handover")
    .option("--dry-run", "say whether it would be retired, and write no archive")
    .action((name: string, { json, dryRun }: { json?: boolean; dryRun?: boolean }) =>
      inProject(command, async (project) => {
        const report = await retire(project, name, { by: userName(), dryRun })
        if (report.outcome === "refused") process.exitCode = FINDINGS
        if (json) printJson({ ...report, findings: report.findings.map(findingView) })
        else print(renderRetirement(report))
      }),
    )
}
