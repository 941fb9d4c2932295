import { Command, CommanderError } from "commander"
import { messageOf, StopgapError } from "../core/errors.ts"
import { redactor } from "../core/redaction.ts"
import { VERSION } from "../package.ts"
import { askedCommand } from "./asked.ts"
import { COULD_NOT } from "./command.ts"
import { COMMANDS, loadCommand } from "./commands.ts"
import { complain } from "./render/terminal.ts"

async function programFor(args: readonly string[]): Promise<Command> {
  const program = new Command("stopgap")
    .description("Your job exited 0. Did it do the work?")
    .version(VERSION)
    .option("--config <file>", "the config (default: the nearest stopgap.yaml)")
    .option("--store <path|url>", "the store (default: .stopgap/stopgap.db beside the config)")
    .enablePositionalOptions()
    .exitOverride()
    .addHelpText("after", "\nExample:\n  stopgap run backup --expected '0 3 * * *' -- ./backup.sh")

  // Only the command that was asked for is loaded, unless all must be listed or searched.
  const asked = askedCommand(args)
  const all = Object.entries(COMMANDS).flatMap(([group, names]) => names.map((name) => ({ group, name })))
  const wanted = all.filter(({ name }) => name === asked)
  for (const { group, name } of wanted.length ? wanted : all) {
    const define = await loadCommand(name)
    define(program.command(name, { hidden: group === "" }).helpGroup(group))
  }
  return program
}

async function main(args: readonly string[]): Promise<void> {
  try {
    await (await programFor(args)).parseAsync(args, { from: "user" })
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

void main(process.argv.slice(2))
