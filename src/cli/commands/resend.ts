import type { Command } from "commander"
import { explain } from "../../core/errors.ts"
import { userFolder } from "../../host/paths.ts"
import { PingSpool } from "../../run/ping-spool.ts"
import { withExamples } from "../command.ts"
import { warn } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(command, "stopgap resend http://nas.local:4780")
    .description(
      "send the records that wait for a server; run --ping starts this when the server is slow or away",
    )
    .argument("<origin>")
    .action((origin: string) =>
      new PingSpool({ stateFolder: userFolder("STATE"), clock: Date.now }, origin).resend((error) =>
        warn(explain(error)),
      ),
    )
}
