import { Command } from "commander"
import { VERSION } from "../package.ts"
import { withExamples, withProjectOptions } from "./command.ts"
import { COMMANDS } from "./commands.ts"

/** With only the command that was asked for, unless all must be listed, searched or completed. */
export async function programWith(asked?: string): Promise<Command> {
  const program = withProjectOptions(new Command("stopgap").version(VERSION))
  withExamples(program, "stopgap run backup --expected '0 3 * * *' -- ./backup.sh", "stopgap demo")
    .description("Your job exited 0. Did it do the work?")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .commandsGroup("Look after Stopgap:")
    .helpCommand(true)
    .enablePositionalOptions()
    .exitOverride()

  const all = Object.entries(COMMANDS).flatMap(([group, loaders]) =>
    Object.entries(loaders).map(([name, load]) => ({ group, name, load })),
  )
  const wanted = all.filter(({ name }) => name === asked && asked !== "completions")
  for (const { group, name, load } of wanted.length > 0 ? wanted : all) {
    const { default: define } = await load()
    define(program.command(name, { hidden: group === "" }).helpGroup(group))
  }
  return program
}
