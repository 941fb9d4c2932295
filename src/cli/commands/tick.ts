import type { Command } from "commander"
import { counted, listed } from "../../core/words.ts"
import { type TickReport, tick } from "../../watch/tick.ts"
import { FINDINGS, inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { labelled } from "../render/runs.ts"
import { print, printJson, warn } from "../render/terminal.ts"

function summary({ started, observed, findings, messages }: TickReport): string[] {
  return labelled([
    ["Started", listed(started, 10) || "nothing; no job was due"],
    ["Looked at", listed(observed, 10) || undefined],
    [
      "Findings",
      findings.length ? { text: `${findings.length}; see \`stopgap status\``, tone: "bad" } : "none",
    ],
    ["Delivered", messages.delivered ? counted(messages.delivered, "message") : undefined],
  ])
}

export default function define(command: Command): void {
  withExamples(withJson(withProjectOptions(command)), "stopgap tick", "stopgap service cron")
    .description("sweep once: start what is due, check, notify and deliver; silent under cron")
    .action(({ json }: { json?: boolean }) =>
      inProject(command, async (project) => {
        const report = await tick(project, warn)
        if (json) printJson(report)
        else if (process.stdout.isTTY) print(summary(report))
        if (report.findings.length > 0) process.exitCode = FINDINGS
      }),
    )
}
