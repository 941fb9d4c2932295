import type { Command } from "commander"
import { FINDINGS, withExamples, withJson } from "../command.ts"
import { renderScan } from "../render/scan.ts"
import { print, printJson } from "../render/terminal.ts"
import { scanWithProgress, withScanArguments } from "../scanning.ts"

export default function scan(command: Command): void {
  withExamples(command, "stopgap scan", "stopgap scan ~/station --crontab ~/station/jobs.txt")
  withJson(withScanArguments(command, "the folder to scan (default: this machine's schedules)"))
    .description("find scheduled jobs, what they write and who reads it")
    .action(
      async (dir: string | undefined, { crontab = [], json }: { crontab?: string[]; json?: boolean }) => {
        const { sourcesOf } = await import("../../scan/schedules/sources.ts")
        const { reportOf } = await import("../../scan/report.ts")
        const report = reportOf(await scanWithProgress(sourcesOf(dir, crontab, "machine")))
        if (report.findings.length) process.exitCode = FINDINGS
        if (json) printJson(report)
        else print(renderScan(report))
      },
    )
}
