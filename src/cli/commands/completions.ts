import { Argument, type Command, Option } from "commander"
import { withExamples } from "../command.ts"
import { COMPLETION_SCRIPTS, complete } from "../completion.ts"
import { print } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(
    command,
    'eval "$(stopgap completions bash)"',
    "stopgap completions fish > ~/.config/fish/completions/stopgap.fish",
  )
    .description("print a script that completes commands, options and names in your shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(COMPLETION_SCRIPTS)))
    .addOption(new Option("--words").hideHelp())
    .allowExcessArguments()
    .action(async (shell: keyof typeof COMPLETION_SCRIPTS, { words }: { words?: boolean }) => {
      print(
        words ? await complete(command.parent ?? command, command.args.slice(1)) : COMPLETION_SCRIPTS[shell],
      )
    })
}
