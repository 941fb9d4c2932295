import type { Command } from "commander"
import { auditPings } from "../../watch/ping-audit.ts"
import { inProject, withExamples, withProjectOptions } from "../command.ts"

export default function define(command: Command): void {
  withExamples(withProjectOptions(command), "stopgap audit")
    .description("audit the datasets of runs that pings have reported; serve starts this in the background")
    .action(() => inProject(command, auditPings))
}
