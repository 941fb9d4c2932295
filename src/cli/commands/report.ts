import { appendFileSync } from "node:fs"
import type { Command } from "commander"
import { withExamples } from "../command.ts"

export default function report(command: Command): void {
  withExamples(command, "stopgap report count rows 124")
    .description("give evidence from inside a job")
    .argument("<words...>")
    .action((words: string[]) => appendFileSync(process.env.STOPGAP_REPORT ?? "", `${words.join(" ")}\n`))
}
