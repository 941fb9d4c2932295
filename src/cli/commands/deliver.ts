import type { Command } from "commander"
import { deliverDue } from "../../outbox/deliver.ts"
import { pruneMessages } from "../../outbox/manage.ts"
import { inProject, withExamples, withProjectOptions } from "../command.ts"

export default function deliver(command: Command): void {
  withExamples(withProjectOptions(command), "stopgap deliver")
    .description("deliver the messages that are due; other commands start this in the background")
    .action(() =>
      inProject(command, async (project) => {
        await deliverDue(project)
        await pruneMessages(project)
      }),
    )
}
