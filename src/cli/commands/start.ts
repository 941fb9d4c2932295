import type { Command } from "commander"
import { named } from "../../core/names.ts"
import { afterRun } from "../../watch/after-run.ts"
import { type DueRun, performDue } from "../../watch/due-run.ts"
import { runAllDue } from "../../watch/tick.ts"
import { FINDINGS, inProject, withExamples, withProjectOptions } from "../command.ts"
import { warn } from "../render/terminal.ts"
import { stopSignal } from "../serving.ts"

export default function define(command: Command): void {
  withExamples(withProjectOptions(command), "stopgap start")
    .description("run what is due to its end; tick and serve start this in the background")
    .argument("[run]", "only this due run, as JSON; exit 1 means that another process had it")
    .action((written: string | undefined) =>
      inProject(command, async (project) => {
        const signal = stopSignal()
        if (written === undefined) return runAllDue(project, signal, warn)
        const run: DueRun = JSON.parse(written)
        const result = await performDue(project, named("job", project.plan.jobs, run.job), run, {
          signal,
          warn,
        })
        await afterRun(project, result)
        if (!result.run) process.exitCode = FINDINGS
      }),
    )
}
