import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net"
import { CommanderError } from "commander"
import { messageOf, StopgapError } from "../core/errors.ts"
import { redactor } from "../core/redaction.ts"
import { askedCommand } from "./asked.ts"
import { COULD_NOT } from "./command.ts"
import { programWith } from "./program.ts"
import { complain } from "./render/terminal.ts"

async function main(args: readonly string[]): Promise<void> {
  try {
    await (await programWith(askedCommand(args))).parseAsync(args, { from: "user" })
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : COULD_NOT
      return
    }
    const redact = redactor([])
    complain(
      redact(messageOf(error)),
      error instanceof StopgapError && error.next ? redact(error.next) : undefined,
    )
    if (process.env.STOPGAP_DEBUG) console.error(error)
    process.exitCode = COULD_NOT
  }
}

// A library's deprecation warning is nothing that a user can act on, and cron would mail it on every run.
process.noDeprecation = true
// Node 20 has no navigator, and without one pg loads all of fetch just to learn where it is running.
if (!("navigator" in globalThis)) Object.assign(globalThis, { navigator: { userAgent: "Node.js" } })
// The database drivers leave this at 250 ms for each address of a host, which a distant one misses.
setDefaultAutoSelectFamilyAttemptTimeout(2500)
void main(process.argv.slice(2))
